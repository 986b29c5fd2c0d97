"""What a list of variants says about each patient, and whether it can say who was sequenced."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from mcmo.base import counted, listed, option
from mcmo.cohort import PATIENT_ID
from mcmo.labels.calls import Call
from mcmo.labels.label_file import LabelFile

_EXOME_GENES = 1500
"""A cohort's exomes name more genes than this, and the largest panels fewer."""
_FEW_GENES = 50
_FEW_VARIANTS = 4
"""Where the usual sample has fewer, many have none, and so no row."""
_CELLS = {
    Call.NOT_ON_PANEL: "",
    Call.WILD_TYPE: "0",
    Call.WITHDRAWN: "0",
    Call.FAILED: "",
    Call.LIKELY_MUTANT: "1",
    Call.MUTANT: "1",
}
_REASONS = {
    Call.NOT_ON_PANEL: "no label, as the panel is not known to cover the gene",
    Call.WITHDRAWN: "wild type, as Mutation_Status or Validation_Status withdraws the call",
    Call.FAILED: "no label, as the only call failed its filter",
    Call.LIKELY_MUTANT: "mutant as in cBioPortal, by a class such as Splice_Region that may be harmless",
}


@dataclass(frozen=True, eq=False)
class Variants:
    name: str
    calls: pd.DataFrame
    """A `Call` for each sequenced id, as `join_key` spells it, and each wanted gene that the file names."""
    genes: frozenset[str]
    """Every gene that the file names."""
    usual_count: float = 0
    """The median number of rows that a sample has."""
    names_sequenced: bool = False
    """Whether it has the samples without a variant too."""
    names_panels: bool = False
    patient_of: Mapping[str, str] = field(default_factory=dict)

    @property
    def ids(self) -> set[str]:
        """Its samples, and their patients where it names them."""
        return {*self.calls.index, *(self.patient_of.get(name, name) for name in self.calls.index)}

    @property
    def is_cut_down(self) -> bool:
        """Whether the samples that it lacks may be those with no variant in its genes."""
        is_sparse = len(self.genes) < _EXOME_GENES and self.usual_count < _FEW_VARIANTS
        return not self.names_sequenced and (len(self.genes) <= _FEW_GENES or is_sparse)

    def label_file(self) -> LabelFile:
        ids = {"id": list(self.calls.index)}
        if self.patient_of:
            ids[PATIENT_ID] = [self.patient_of.get(name, "") for name in self.calls.index]
        table = self.calls.map(_CELLS.get).assign(**ids).astype(object).reset_index(drop=True)
        return LabelFile(self.name, table, list(ids), from_variants=True, is_cut_down=self.is_cut_down)

    def notes(self) -> list[str]:
        """The labels that a reader of the file may not expect."""
        notes = []
        for call, reason in _REASONS.items():
            counts = self.calls.eq(call).sum()
            patients = [
                f"{counted(count, 'patient')} for {gene}" for gene, count in counts[counts > 0].items()
            ]
            if patients:
                notes.append(f"{self.name}, {listed(patients)}: {reason}.")
        if not (self.names_panels or self.calls.empty) and len(self.genes) < _EXOME_GENES:
            notes.append(
                f"{self.name} names only {counted(len(self.genes), 'gene')}, like a panel or a filtered "
                "file. Its samples with no variant count as wild type, so check that all were sequenced for "
                f"{listed(list(self.calls))}. Samples that it lacks are missing, unless "
                f"{option('sequenced')} names them."
            )
        return notes


def pool_single_patients(lists: list[Variants]) -> list[Variants]:
    """The GDC gives one file per patient, and such a file names a gene only if it is mutated."""
    single = [variants for variants in lists if len(variants.calls) <= 1]
    if len(single) < 2:
        return lists
    calls = pd.concat(variants.calls for variants in single).fillna(Call.WILD_TYPE).astype(int)
    pooled = Variants(
        name=f"The set of {len(single)} single-patient files",
        calls=calls.groupby(level=0).max(),
        genes=frozenset().union(*(variants.genes for variants in single)),
        names_sequenced=True,
    )
    return [pooled, *(variants for variants in lists if variants not in single)]
