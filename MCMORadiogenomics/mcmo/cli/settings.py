"""The extraction options, which several subcommands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from mcmo.features import FeatureSettings, all_families

_OPTIONS = ("families", "slice_thickness", "bin_width", "pixel_spacing", "pyradiomics_params")
_NATIVE = "native"


def add_settings_arguments(parser: ArgumentParser, title: str = "extraction settings") -> None:
    group = parser.add_argument_group(title)
    group.add_argument(
        "--families",
        action="append",
        metavar="NAME,...",
        help=f"which features to measure: {', '.join(all_families())} (default: paper, the 43)",
    )
    group.add_argument(
        "--slice-thickness", type=_thickness, metavar="MM|native", help="slice thickness (default: 5)"
    )
    group.add_argument("--bin-width", type=float, metavar="HU", help="width of a grey level (default: 25)")
    group.add_argument("--pixel-spacing", type=float, metavar="MM", help="resample in plane (default: no)")
    group.add_argument(
        "--pyradiomics-params", metavar="YAML", help="use pyradiomics' own features, with these settings"
    )


def settings_from(arguments: Namespace) -> FeatureSettings | None:
    """The settings that the user gave, or None if they gave none."""
    given = {name: getattr(arguments, name) for name in _OPTIONS if getattr(arguments, name) is not None}
    if given.get("slice_thickness") == _NATIVE:
        given["slice_thickness"] = None
    return FeatureSettings(**given) if given else None


def _thickness(text: str) -> float | str:
    try:
        return _NATIVE if text.lower() == _NATIVE else float(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is neither a number of millimetres nor 'native'") from None
