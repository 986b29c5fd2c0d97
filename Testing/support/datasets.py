"""Parts of a dataset, in forms that compare plainly."""

from support.tables import plain


def vhl(dataset):
    return dict(zip(dataset.case_ids, plain(dataset.labels["VHL"]), strict=True))


def noted(dataset, text):
    return any(text in note for note in dataset.notes)


def flow(dataset):
    return tuple((entry.reason, entry.rows) for entry in dataset.left_out)


def volumes(dataset):
    return dataset.values[:, 0].tolist()
