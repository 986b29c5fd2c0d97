"""Small tables and mutation files, written as text or as workbooks."""

import numpy as np
import pandas as pd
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


def noise(cases=120, names=tuple(f"original_glcm_F{n}" for n in range(30))):
    """Features that say nothing about VHL."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(cases, len(names))), columns=list(names))
    table.insert(0, "VHL", random.permutation(cases) % 2)
    table.insert(0, "case_id", [f"C{n:03}" for n in range(cases)])
    return table


def twice(table, spread):
    """Each row of `noise` again under another id, with further noise of this size on both."""
    both = pd.concat([table, table], ignore_index=True)
    features = both.columns[2:]
    both[features] += spread * np.random.default_rng(1).normal(size=both[features].shape)
    return both.assign(case_id=[f"R{n:03}" for n in range(len(both))])
