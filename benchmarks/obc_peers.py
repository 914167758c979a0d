"""Other ways to choose two or three genes. Each gets logs as samples × genes, and gives its calls of new samples."""

import importlib.util

import numpy as np
from scipy.stats import rankdata
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import lars_path

TOP_SCORING_GENES = 500


def discriminant(genes, old, labels, new):
    model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=2 / len(labels), priors=[0.5, 0.5])
    return model.fit(old[:, genes], labels).predict(new[:, genes])


def scaled(values):
    return (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-9)


def lasso(old, labels, new, size):
    return discriminant(lars_path(scaled(old), labels - labels.mean(), max_iter=size)[1], old, labels, new)


def best_subset(old, labels, new, size):
    from abess import LinearRegression

    model = LinearRegression(support_size=[size]).fit(scaled(old), labels.astype(float))
    return discriminant(np.flatnonzero(model.coef_), old, labels, new)


def forward(old, labels, new, size):
    rest, target, genes = scaled(old), labels - labels.mean(), []
    for _ in range(size):
        genes.append(((target @ rest) ** 2 / ((rest * rest).sum(axis=0) + 1e-6)).argmax())
        taken = rest[:, genes[-1]] / np.linalg.norm(rest[:, genes[-1]])
        rest = rest - np.outer(taken, taken @ rest)
    return discriminant(genes, old, labels, new)


def largest_t(old, labels, new, size):
    """Averages the genes, in standard units."""
    strength = (labels - labels.mean()) @ scaled(old)
    genes = np.argsort(-np.abs(strength))[:size]
    own, theirs = (part[:, genes] @ (np.sign(strength[genes]) / old[:, genes].std(axis=0)) for part in (old, new))
    return theirs > (own[labels == 0].mean() + own[labels == 1].mean()) / 2


def top_scoring_pair(old, labels, new, size):
    """Geman's, among the genes with the best rank sums, with ties settled by the gap in ranks as Tan proposed."""
    contrast = np.where(labels, 1 / labels.sum(), -1 / (1 - labels).sum())
    genes = np.argsort(-np.abs(contrast @ rankdata(old, axis=0)))[:TOP_SCORING_GENES]
    ranks = rankdata(old, axis=1)[:, genes]
    scores = sum(weight * (row[:, None] > row) for weight, row in zip(contrast, ranks, strict=True))
    gaps = contrast @ ranks
    best = np.lexsort([(gaps[:, None] - gaps).ravel(), scores.round(9).ravel()])[-1]
    higher, lower = genes[list(divmod(best, len(genes)))]
    return new[:, higher] > new[:, lower]


def peers(size):
    found = {"lasso": lasso, "forward": forward, "largest t": largest_t}
    found |= {"abess": best_subset} if importlib.util.find_spec("abess") else {}
    return found | ({"top-scoring pair": top_scoring_pair} if size == 2 else {})
