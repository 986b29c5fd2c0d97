"""What one row of a list of variants says about its gene, by its class, status and filter."""

import re
from enum import IntEnum

from mcmo.tables import is_missing, loose_name


class Call(IntEnum):
    """Where a patient has several, the highest holds."""

    NOT_ON_PANEL = 0
    WILD_TYPE = 1
    WITHDRAWN = 2
    FAILED = 3
    LIKELY_MUTANT = 4
    MUTANT = 5


def _term(text: str) -> str:
    return loose_name(text).removesuffix("mutation")


def _terms(text: str) -> frozenset[str]:
    return frozenset(map(_term, text.split()))


# cBioPortal counts every class of the MAF format but the silent and non-coding ones, and so these too.
_UNCERTAIN = _terms(
    "Splice_Region RNA lincRNA Targeted_Region De_novo_Start_InFrame De_novo_Start_OutOfFrame Unknown"
)
# A MAF's classes, and then the consequences that VEP and SnpEff write.
_COUNTED = _UNCERTAIN | _terms(
    """Missense Nonsense Nonstop Frame_Shift Frame_Shift_Del Frame_Shift_Ins In_Frame In_Frame_Del
    In_Frame_Ins Splice_Site Splice_Site_SNP Splice_Site_Del Splice_Site_Ins Translation_Start_Site
    Start_Codon_SNP Start_Codon_Del Start_Codon_Ins Stop_Codon_Del Stop_Codon_Ins Indel Truncating Multi_Hit

    transcript_ablation exon_loss_variant splice_acceptor_variant splice_donor_variant stop_gained stop_lost
    start_lost initiator_codon_variant frameshift_variant inframe_insertion inframe_deletion
    disruptive_inframe_insertion disruptive_inframe_deletion conservative_inframe_insertion
    conservative_inframe_deletion missense_variant conservative_missense_variant rare_amino_acid_variant
    protein_altering_variant feature_elongation feature_truncation"""
)
_NOT_COUNTED = _terms(
    """Silent Synonymous Intron IGR 3'UTR 5'UTR 3'Flank 5'Flank Fusion

    synonymous_variant start_retained_variant stop_retained_variant incomplete_terminal_codon_variant
    splice_region_variant splice_donor_5th_base_variant splice_donor_region_variant
    splice_polypyrimidine_tract_variant coding_sequence_variant coding_transcript_variant
    mature_miRNA_variant 5_prime_UTR_variant 3_prime_UTR_variant
    5_prime_UTR_premature_start_codon_gain_variant exon_variant non_coding_exon_variant
    non_coding_transcript_exon_variant non_coding_transcript_variant nc_transcript_variant
    NMD_transcript_variant intron_variant intragenic_variant upstream_gene_variant downstream_gene_variant
    TFBS_ablation TFBS_amplification TF_binding_site_variant regulatory_region_variant
    regulatory_region_ablation regulatory_region_amplification transcript_amplification intergenic_variant
    intergenic_region sequence_variant sequence_feature"""
)
_PROMOTER = _terms("5'Flank upstream_gene_variant")
_WITHDRAWN = _terms("None LOH Wildtype Uncalled")
# Beside a pass, MC3 flags how the sample was prepared or paired, which says nothing against the call.
_NO_FAILURE = _terms(". PASS passed KEEP wga native_wga_mix wga_no_native gapfiller nonpreferredpair")
_SEPARATOR = re.compile(r"[,;&|+]")


def is_counted(classification: str, gene: str = "") -> bool | None:
    """Whether a class, or a list of consequences, makes a gene mutant. None if it is not known."""
    terms = set(map(_term, _SEPARATOR.split(classification)))
    if terms & _COUNTED or (gene.upper() == "TERT" and terms & _PROMOTER):
        return True
    return False if terms <= _NOT_COUNTED else None


def is_uncertain(classification: str) -> bool:
    """Whether a class that counts may leave the protein as it is."""
    return _term(classification) in _UNCERTAIN


def is_withdrawn(status: str) -> bool:
    """Whether a Mutation_Status says that the row is no mutation."""
    return _term(status) in _WITHDRAWN


def has_failed(flags: str) -> bool:
    return not all(is_missing(flag) or _term(flag) in _NO_FAILURE for flag in _SEPARATOR.split(flags))
