"""Functions of scikit-learn and SciPy that were chosen last, before any advice on them was read."""

import numpy as np
from downstream_examples import BINARY, GUESSES, LABELS, POSITIVE, PROBABILITY, WAVE, A, B, X, Y
from scipy import cluster, fft, signal, spatial, stats
from sklearn import decomposition, metrics, preprocessing
from sklearn.metrics import pairwise
from sklearn.utils import extmath, multiclass

from xcompat.testing import example

NUMERATOR, DENOMINATOR = np.array([1.0, 0.5, 0.25]), np.array([1.0, -0.4, 0.2])


@example(LABELS, GUESSES)
def fbeta_score(y, guess):
    return metrics.fbeta_score(y, guess, beta=2, average="weighted")


@example(BINARY, PROBABILITY)
def average_precision_score(y, p):
    return metrics.average_precision_score(y, p)


@example(BINARY, PROBABILITY)
def d2_log_loss_score(y, p):
    return metrics.d2_log_loss_score(y, p)


@example(A, B)
def mean_absolute_percentage_error(a, b):
    return metrics.mean_absolute_percentage_error(a, b)


@example(A, B)
def root_mean_squared_error(a, b):
    return metrics.root_mean_squared_error(a, b)


@example(X, POSITIVE)
def paired_cosine_distances(x, y):
    return pairwise.paired_cosine_distances(x, y)


@example(X, Y)
def linear_kernel(x, y):
    return pairwise.linear_kernel(x, y)


@example(X)
def minmax_scale(x):
    return preprocessing.MinMaxScaler(clip=True).fit(x).transform(x * 2)


@example(X)
def whitened_pca(x):
    return decomposition.PCA(2, whiten=True, svd_solver="covariance_eigh").fit_transform(x)


@example(X)
def row_softmax(x):
    return extmath.softmax(x)


@example(LABELS)
def unique_labels(y):
    return multiclass.unique_labels(y)


@example(X)
def zmap(x):
    return stats.zmap(x, x + 1)


@example(A)
def tmin(a):
    return stats.tmin(a, 0.7)


@example(A)
def circvar(a):
    return stats.circvar(a)


@example(A)
def kstatvar(a):
    return stats.kstatvar(a)


@example(A)
def normaltest(a):
    return stats.normaltest(a)


@example(A, B)
def ttest_rel(a, b):
    return stats.ttest_rel(a, b)


@example(A, B)
def f_oneway(a, b):
    return stats.f_oneway(a, b)


@example(A, B)
def fligner(a, b):
    return stats.fligner(a, b)


@example(A, B)
def cramervonmises_2samp(a, b):
    return stats.cramervonmises_2samp(a, b)


@example(A)
def median_abs_deviation(a):
    return stats.median_abs_deviation(a)


@example(NUMERATOR, DENOMINATOR)
def lp2lp(b, a):
    return signal.lp2lp(b, a, 2.0)


@example(NUMERATOR, DENOMINATOR)
def lp2bs(b, a):
    return signal.lp2bs(b, a)


@example(NUMERATOR, DENOMINATOR)
def lfilter_zi(b, a):
    return signal.lfilter_zi(b, a)


@example(NUMERATOR, DENOMINATOR)
def lp2hp_zpk(z, p):
    return signal.lp2hp_zpk(z, p, 1.0)


@example(WAVE)
def wiener(x):
    return signal.wiener(x)


@example(WAVE)
def resample_poly(x):
    return signal.resample_poly(x, 2, 3)


@example(WAVE)
def ifht(x):
    return fft.ifht(x, 0.1, 0.0)


@example(X)
def single_linkage(x):
    return cluster.hierarchy.linkage(x)


@example(X)
def mean_rotation(x):
    return spatial.transform.Rotation.from_quat(x).mean().as_matrix()
