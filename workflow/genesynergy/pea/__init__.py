"""Tests of gene × pathway interaction (Shao et al. 2019) and coupling in two classes. See docs/pea.md."""

from genesynergy.pea.api import scan
from genesynergy.pea.kernels import pathway_score

__all__ = ["pathway_score", "scan"]
