"""Public functions of scikit-learn and SciPy, as examples for `xcompat check`.

downstream_agreement.py calls the same functions by hand, and compares the verdicts.
"""

import os

os.environ["SCIPY_ARRAY_API"] = "1"

import numpy as np
import sklearn
from scipy import cluster, fft, integrate, signal, special, stats
from sklearn import decomposition, discriminant_analysis, linear_model, metrics, preprocessing
from sklearn.metrics import pairwise
from sklearn.utils import extmath

from xcompat.testing import example

sklearn.set_config(array_api_dispatch=True)

rng = np.random.default_rng(0)
X, Y = rng.normal(size=(20, 4)), rng.normal(size=(6, 4))
POSITIVE = rng.uniform(0.5, 2, size=(20, 4))
A, B = rng.uniform(0.5, 2, size=(2, 20))
PROBABILITY = rng.uniform(0.05, 0.95, size=20)
LABELS, GUESSES = rng.integers(0, 3, size=(2, 20))
BINARY = rng.integers(0, 2, size=20)
WAVE = np.sin(np.arange(32) / 3) + rng.normal(size=32) / 10


@example(LABELS, GUESSES)
def accuracy_score(y, guess):
    return metrics.accuracy_score(y, guess)


@example(LABELS, GUESSES)
def f1_score(y, guess):
    return metrics.f1_score(y, guess, average="macro")


@example(LABELS, GUESSES)
def confusion_matrix(y, guess):
    return metrics.confusion_matrix(y, guess)


@example(LABELS, GUESSES)
def zero_one_loss(y, guess):
    return metrics.zero_one_loss(y, guess)


@example(BINARY, PROBABILITY)
def log_loss(y, p):
    return metrics.log_loss(y, p)


@example(BINARY, PROBABILITY)
def brier_score_loss(y, p):
    return metrics.brier_score_loss(y, p)


@example(BINARY, PROBABILITY)
def roc_curve(y, p):
    return metrics.roc_curve(y, p)


@example(A, B)
def r2_score(a, b):
    return metrics.r2_score(a, b)


@example(A, B)
def mean_squared_error(a, b):
    return metrics.mean_squared_error(a, b)


@example(A, B)
def mean_absolute_error(a, b):
    return metrics.mean_absolute_error(a, b)


@example(A, B)
def median_absolute_error(a, b):
    return metrics.median_absolute_error(a, b)


@example(A, B)
def explained_variance_score(a, b):
    return metrics.explained_variance_score(a, b)


@example(A, B)
def mean_poisson_deviance(a, b):
    return metrics.mean_poisson_deviance(a, b)


@example(A, B)
def max_error(a, b):
    return metrics.max_error(a, b)


@example(X, Y)
def cosine_similarity(x, y):
    return pairwise.cosine_similarity(x, y)


@example(X, Y)
def euclidean_distances(x, y):
    return pairwise.euclidean_distances(x, y)


@example(X, Y)
def rbf_kernel(x, y):
    return pairwise.rbf_kernel(x, y)


@example(X, Y)
def polynomial_kernel(x, y):
    return pairwise.polynomial_kernel(x, y)


@example(POSITIVE)
def chi2_kernel(x):
    return pairwise.chi2_kernel(x)


@example(X)
def normalize(x):
    return preprocessing.normalize(x)


@example(X)
def binarize(x):
    return preprocessing.binarize(x, threshold=0.25)


@example(X)
def min_max_scaler(x):
    return preprocessing.MinMaxScaler().fit_transform(x)


@example(X)
def standard_scaler(x):
    return preprocessing.StandardScaler().fit_transform(x)


@example(X)
def polynomial_features(x):
    return preprocessing.PolynomialFeatures(2).fit_transform(x)


@example(LABELS)
def label_encoder(y):
    return preprocessing.LabelEncoder().fit_transform(y)


@example(X)
def pca(x):
    return decomposition.PCA(2, svd_solver="full").fit_transform(x)


@example(X, A)
def ridge(x, a):
    return linear_model.Ridge(solver="svd").fit(x, a).predict(x)


@example(X, LABELS)
def linear_discriminant_analysis(x, y):
    return discriminant_analysis.LinearDiscriminantAnalysis().fit(x, y).predict_proba(x)


@example(X)
def row_norms(x):
    return extmath.row_norms(x)


@example(X)
def logsumexp(x):
    return special.logsumexp(x, axis=1)


@example(X)
def softmax(x):
    return special.softmax(x, axis=1)


@example(X)
def log_softmax(x):
    return special.log_softmax(x, axis=1)


@example(X)
def expit(x):
    return special.expit(x)


@example(POSITIVE)
def gammaln(x):
    return special.gammaln(x)


@example(A, B)
def xlogy(a, b):
    return special.xlogy(a, b)


@example(WAVE)
def rfft(x):
    return fft.rfft(x)


@example(WAVE)
def dct(x):
    return fft.dct(x)


@example(WAVE)
def fftshift(x):
    return fft.fftshift(x)


@example(X)
def zscore(x):
    return stats.zscore(x)


@example(X)
def skew(x):
    return stats.skew(x)


@example(POSITIVE)
def gmean(x):
    return stats.gmean(x)


@example(A, B)
def entropy(a, b):
    return stats.entropy(a, b)


@example(POSITIVE)
def variation(x):
    return stats.variation(x)


@example(A)
def rankdata(a):
    return stats.rankdata(a)


@example(A)
def quantile(a):
    return stats.quantile(a, 0.3)


@example(A)
def trim_mean(a):
    return stats.trim_mean(a, 0.1)


@example(A, B)
def pearsonr(a, b):
    return tuple(stats.pearsonr(a, b))


@example(A, B)
def ttest_ind(a, b):
    return tuple(stats.ttest_ind(a, b))


@example(WAVE)
def trapezoid(x):
    return integrate.trapezoid(x, dx=0.5)


@example(WAVE)
def simpson(x):
    return integrate.simpson(x, dx=0.5)


@example(WAVE)
def cumulative_trapezoid(x):
    return integrate.cumulative_trapezoid(x)


@example(WAVE, A)
def fftconvolve(x, a):
    return signal.fftconvolve(x, a)


@example(WAVE)
def hilbert(x):
    return signal.hilbert(x)


@example(WAVE)
def detrend(x):
    return signal.detrend(x)


@example(X)
def whiten(x):
    return cluster.vq.whiten(x)
