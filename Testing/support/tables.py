"""Small tables and mutation files, written as text or as workbooks."""

from openpyxl import Workbook

MAF_HEADER = "Hugo_Symbol\tVariant_Classification\tTumor_Sample_Barcode"


def write(path, *lines, encoding="utf-8"):
    path.write_bytes("".join(f"{line}\n" for line in lines).encode(encoding))
    return path


def write_maf(path, *variants):
    """Each variant is "GENE CLASS SAMPLE"."""
    return write(path, MAF_HEADER, *(variant.replace(" ", "\t") for variant in variants))


def write_workbook(path, change=None, **sheets):
    """`change` may edit the last sheet before it is saved."""
    workbook = Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if change:
        change(sheet)
    workbook.save(path)
    return path


def write_features(path, header, *rows):
    """Adds the feature geometry_volume, which counts the rows in tens."""
    return write(path, f"{header},geometry_volume", *(f"{row},{10 * n}" for n, row in enumerate(rows, 1)))


def plain(labels):
    """Labels as a list or dict with None for missing, so that they compare equal."""
    if hasattr(labels, "items"):
        return dict(zip(labels.keys(), plain(labels.to_numpy()), strict=True))
    return [None if value != value else value for value in labels.tolist()]
