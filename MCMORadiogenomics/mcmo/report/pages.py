"""HTML pages. Each is one file that fetches nothing, and in which users' text stays text."""

from base64 import b64encode
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from mcmo.base import VERSION, FileKind, StrPath, atomic_path


def write_page(path: StrPath, template: str, **values: object) -> None:
    """Write a page atomically and piece by piece, so that its pictures need not all be in memory."""
    with atomic_path(path) as draft:
        _environment().get_template(template).stream(values).dump(str(draft), encoding="utf-8")


def page_kind(name: str, title: str) -> FileKind:
    """Our pages whose title starts with this text."""
    start = rf'(?s).{{0,200}}<meta name="generator" content="MCMO Radiogenomics.{{0,400}}<title>{title}'
    return FileKind(name, start.encode())


def data_uri(picture: bytes, media_type: str = "image/png") -> str:
    """A picture as the ``src`` of an ``img`` element."""
    return f"data:{media_type};base64,{b64encode(picture).decode()}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("mcmo.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["version"] = VERSION
    environment.filters["data_uri"] = data_uri
    return environment
