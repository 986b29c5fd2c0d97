"""The lesions in a segment: which pieces belong together, and whether the one chosen can be measured."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import SimpleITK as sitk

from mcmo.base import Bools, InputError, Ints, counted, listed, option
from mcmo.imaging.limits import MIN_TUMOUR_VOXELS
from mcmo.imaging.placement import in_lps, tight
from mcmo.imaging.segments import Mask

LesionChoice = int | float | str | None
"""None for the largest lesion, a number counted from the largest, or "all"."""

NEAR_MM = 3.0
"""Pieces with no more than this between them, or one voxel, are one lesion."""

SPECK_ML = 0.05  # a ball 4.6 mm across


@dataclass(frozen=True, eq=False)
class Lesions:
    """The lesions of a segment, largest first. The arrays have a value for each of its voxels."""

    segment: Mask
    volumes_ml: tuple[float, ...]
    number: Ints | None = None
    """From 1, and 0 for specks that are near no lesion. None if the segment is in one piece."""
    speck: Bools | None = None
    piece: Ints | None = None

    def chosen(self, lesion: int | Literal["all"], *, keep_specks: bool = False) -> Mask:
        """One lesion or all, with a note on what was left out."""
        if lesion != "all" and lesion > len(self.volumes_ml):
            raise InputError(f"There is no lesion {lesion}: the segment has {self._described()}.")
        if self.number is None or self.speck is None or self.piece is None:
            return self.segment
        kept = np.ones_like(self.speck) if lesion == "all" else self.number == lesion
        dropped = self.speck & (self.number == 0) & ~kept
        if not keep_specks:
            dropped |= self.speck & kept
        notes = list(self.segment.notes)
        if len(self.volumes_ml) > 1:
            notes.append(self._note(lesion))
        pieces = np.count_nonzero(np.bincount(self.piece[kept & ~self.speck]))
        if pieces > 1 and (lesion != "all" or len(self.volumes_ml) == 1):
            notes.append(f"The lesion has {pieces} pieces that nearly touch, which were measured as one.")
        if dropped.any():
            notes.append(
                f"Specks of under {MIN_TUMOUR_VOXELS} voxels or {SPECK_ML} mL were dropped: "
                f"{dropped.sum():,} of the segment's {len(dropped):,} voxels."
            )
        voxels = np.zeros_like(self.segment.voxels)
        voxels[self.segment.voxels] = kept & ~dropped
        mask = tight(replace(self.segment, voxels=voxels, notes=tuple(notes)))
        assert mask is not None, "every lesion has a piece that is no speck"
        return mask

    def _note(self, lesion: int | Literal["all"]) -> str:
        if lesion == "all":
            return f"The segment has {self._described()}, which were measured together."
        which = "The largest" if lesion == 1 else f"Lesion {lesion}"
        return (
            f"The segment has {self._described()}. {which} was measured; {option('lesion')} takes "
            "another's number, or all."
        )

    def _described(self) -> str:
        volumes = listed([f"{volume:,.2f}" for volume in self.volumes_ml], most=5)
        return f"{counted(len(self.volumes_ml), 'lesion')} ({volumes} mL)"


def parse_lesion(value: LesionChoice) -> int | Literal["all"]:
    """A choice as a flag, a keyword or a list's cell gives it."""
    text = "" if value is None else str(value).strip().lower().removesuffix(".0")
    if text in ("", "largest"):
        return 1
    if text == "all":
        return "all"
    if text.isdecimal() and len(text) < 9 and int(text) > 0:
        return int(text)
    raise InputError(f"{option('lesion')} takes a number, with 1 for the largest, or all; not '{value}'.")


def lesion_volumes(mask: Mask) -> tuple[float, ...]:
    """The millilitres of each lesion, in the order in which they are numbered."""
    drawn = tight(mask)
    return find_lesions(drawn).volumes_ml if drawn else ()


def find_lesions(mask: Mask) -> Lesions:
    """Voxels that share a face, an edge or a corner are one piece. A small piece is a speck."""
    mask = in_lps(mask)  # so that storage order breaks no tie
    voxel_ml = mask.grid.voxel_mm3 / 1000
    piece = _pieces(mask.voxels, at=mask.voxels)
    if piece is None:
        return Lesions(mask, (int(np.count_nonzero(mask.voxels)) * voxel_ml,))
    sizes = np.bincount(piece)
    smallest = min(max(MIN_TUMOUR_VOXELS, SPECK_ML / voxel_ml), sizes.max())
    speck = sizes[piece] < smallest
    group = _pieces(_smeared(mask), at=mask.voxels)
    if group is None:
        group = np.zeros_like(piece)
    sizes = np.bincount(group[~speck], minlength=group.max() + 1)
    largest_first = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    numbers = np.zeros_like(sizes)
    numbers[largest_first] = np.arange(len(largest_first)) + 1
    return Lesions(mask, tuple((sizes[largest_first] * voxel_ml).tolist()), numbers[group], speck, piece)


def nearly_touch(first: Mask, second: Mask) -> bool:
    """Whether two masks on one lattice would count as one lesion."""
    reach = _near_voxels(first) + 1
    around = first.grid.window(-reach[::-1], first.grid.size + 2 * reach[::-1])
    near = _spread(np.pad(first.voxels, [(0, 2 * steps) for steps in reach]), 2 * reach)
    here, there = around.overlap(second.grid)
    return bool((near[here] & second.voxels[there]).any())


def check_measurable(mask: Bools, *, resampled: bool = False) -> None:
    """Refuse a tumour too small for three-dimensional features."""
    count = np.count_nonzero(mask)
    if min(map(np.count_nonzero, _profiles(mask))) < 2:
        found = "lies in one slice"
    elif count < MIN_TUMOUR_VOXELS:
        found = f"has {count} voxels"
    else:
        return
    remedy = "Use thinner slices, if the model allows." if resampled else "Outline the whole tumour."
    raise InputError(
        f"The segment {found}{' after resampling' if resampled else ''}; features need two slices and "
        f"{MIN_TUMOUR_VOXELS} voxels. {remedy}"
    )


def check_filled(mask: Bools) -> None:
    """Refuse an outline on every few slices, each of which would pass for a lesion."""
    for profile in _profiles(mask):
        if np.count_nonzero(profile) > 1 and not (profile[1:] & profile[:-1]).any():
            raise InputError(
                "The segment is outlined only on separate slices. Fill the gaps, for example with Slicer's "
                "'Fill between slices'."
            )


def _profiles(mask: Bools) -> tuple[Bools, Bools, Bools]:
    """Which slices are occupied, along each axis."""
    shadow = mask.max(axis=0)
    return mask.max(axis=(1, 2)), shadow.max(axis=1), shadow.max(axis=0)


def _pieces(voxels: Bools, at: Bools) -> Ints | None:
    """Which piece each voxel of `at` is in, or None if there is only one."""
    finder = sitk.ConnectedComponentImageFilter()
    finder.FullyConnectedOn()
    finder.SetNumberOfThreads(1)
    labelled = finder.Execute(sitk.GetImageFromArray(voxels.view(np.uint8)))
    if finder.GetObjectCount() == 1:
        return None
    return sitk.GetArrayViewFromImage(labelled)[at].astype(np.int64)


def _near_voxels(mask: Mask) -> Ints:
    """The widest gap within a lesion, along each of the array's axes."""
    return np.maximum(NEAR_MM / mask.grid.spacing[::-1] + 0.01, 1).astype(int)


def _smeared(mask: Mask) -> Bools:
    """Pieces drawn out in one direction along each axis, so that near ones meet."""
    return _spread(mask.voxels.copy(), _near_voxels(mask))


def _spread(voxels: Bools, steps: Ints) -> Bools:
    for axis, count in enumerate(steps):
        planes = np.moveaxis(voxels, axis, 0)
        for _ in range(min(count, len(planes))):
            planes[1:] |= planes[:-1]
    return voxels
