"""Small cohorts of phantoms, in which each case has values of its own."""

import csv

from support.phantom import as_image, ball, ct_values, saved


def write_scan(image_path, mask_path, seed=0, radius_mm=10.0):
    """A CT, and a mask in which label 1 is the tumour."""
    for path in (image_path, mask_path):
        path.parent.mkdir(parents=True, exist_ok=True)
    saved(as_image(ct_values(seed=seed)), image_path)
    saved(as_image(ball(radius_mm)), mask_path)


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def small_cohort(folder, cases=3, **columns):
    """The list of cases P1, P2 and so on. Each keyword is a column, with a value per case."""
    rows = []
    for index in range(cases):
        name = f"P{index + 1}"
        row = {"case_id": name, "image": f"scans/{name}.nii.gz", "mask": f"scans/{name}-mask.nii.gz"}
        write_scan(folder / row["image"], folder / row["mask"], seed=index)
        rows.append(row | {column: values[index] for column, values in columns.items()})
    return write_rows(folder / "cohort.csv", rows)
