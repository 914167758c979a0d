"""Tests the findings of a comparison in a second cohort, which has no say in any of them."""
