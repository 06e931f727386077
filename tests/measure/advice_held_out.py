"""Functions of scikit-learn and SciPy that advice was not developed against.

Each declares support for the Array API.
"""

import numpy as np
from downstream_examples import BINARY, GUESSES, LABELS, PROBABILITY, WAVE, A, B, X, Y
from scipy import cluster, constants, fft, signal, spatial, special, stats
from sklearn import linear_model, model_selection
from sklearn.metrics import pairwise

from xcompat.testing import example

ZEROS, POLES = np.array([-1.0, -0.5]), np.array([-0.3, -2.0, -4.0])
NUMERATOR, DENOMINATOR = np.array([0.2, 0.3, 0.1]), np.array([1.0, -0.5, 0.25])
SECTIONS = np.concatenate([NUMERATOR, DENOMINATOR])[None]
LINKAGE = np.array([[0.0, 1.0, 0.5, 2.0], [2.0, 3.0, 0.7, 2.0], [4.0, 5.0, 1.5, 4.0]])


@example(X, Y)
def pairwise_kernels(x, y):
    return pairwise.pairwise_kernels(x, y, metric="rbf")


@example(X, Y)
def pairwise_distances_argmin(x, y):
    return pairwise.pairwise_distances_argmin(x, y)


@example(X, BINARY)
def logistic_regression(x, y):
    return linear_model.LogisticRegression().fit(x, y).predict_proba(x)


@example(X, A)
def poisson_regressor(x, y):
    return linear_model.PoissonRegressor().fit(x, y).predict(x)


@example(X, BINARY)
def ridge_classifier_cv(x, y):
    return linear_model.RidgeClassifierCV().fit(x, y).predict(x)


@example(X, A)
def train_test_split(x, y):
    return model_selection.train_test_split(x, y, random_state=0)


@example(X, A)
def cross_val_predict(x, y):
    return model_selection.cross_val_predict(linear_model.Ridge(solver="svd"), x, y, cv=2)


@example(A)
def sigmaclip(a):
    return stats.sigmaclip(a, 1.5, 1.5)


@example(A, B)
def alexandergovern(a, b):
    return stats.alexandergovern(a, b).pvalue


@example(A, B)
def ttest_ind_from_stats(a, b):
    return stats.ttest_ind_from_stats(a, b, 10, b, a, 12)


@example(A)
def ks_1samp(a):
    return stats.ks_1samp(a, special.ndtr).statistic


@example(A, B)
def brunnermunzel(a, b):
    return stats.brunnermunzel(a, b)


@example(PROBABILITY)
def false_discovery_control(p):
    return stats.false_discovery_control(p)


@example(A, B)
def epps_singleton_2samp(a, b):
    return stats.epps_singleton_2samp(a, b)


@example(A)
def cramervonmises(a):
    return stats.cramervonmises(a, special.ndtr).statistic


@example(X, Y[:2])
def kmeans2(x, start):
    return cluster.vq.kmeans2(x, start, iter=2, minit="matrix")


@example(LINKAGE)
def is_monotonic(z):
    return cluster.hierarchy.is_monotonic(z)


@example(LINKAGE)
def to_mlab_linkage(z):
    return cluster.hierarchy.to_mlab_linkage(z)


@example(LINKAGE)
def fcluster(z):
    return cluster.hierarchy.fcluster(z, 2, criterion="maxclust")


@example(LABELS, GUESSES)
def is_isomorphic(a, b):
    return cluster.hierarchy.is_isomorphic(a, b)


@example(WAVE)
def hfft(x):
    return fft.hfft(x)


@example(X)
def fftn(x):
    return fft.fftn(x)


@example(WAVE)
def idst(x):
    return fft.idst(x)


@example(A)
def convert_temperature(a):
    return constants.convert_temperature(a, "Celsius", "Kelvin")


@example(X, Y)
def convolve2d(x, y):
    return signal.convolve2d(x, y)


@example(WAVE, DENOMINATOR)
def deconvolve(x, a):
    return signal.deconvolve(x, a)


@example(NUMERATOR, DENOMINATOR)
def bilinear(b, a):
    return signal.bilinear(b, a)


@example(NUMERATOR, DENOMINATOR, A[:2])
def lfiltic(b, a, y):
    return signal.lfiltic(b, a, y)


@example(ZEROS, POLES)
def lp2bs_zpk(z, p):
    return signal.lp2bs_zpk(z, p, 1.0)


@example(ZEROS, POLES, A)
def freqs_zpk(z, p, w):
    return signal.freqs_zpk(z, p, 1.0, worN=w)


@example(NUMERATOR, DENOMINATOR)
def group_delay(b, a):
    return signal.group_delay((b, a), w=8)


@example(WAVE)
def medfilt(x):
    return signal.medfilt(x)


@example(np.array([0.1, 0.2, 0.4, 0.2, 0.1]))
def minimum_phase(h):
    return signal.minimum_phase(h)


@example(SECTIONS, WAVE)
def sosfilt(sos, x):
    return signal.sosfilt(sos, x)


@example(SECTIONS, WAVE)
def sosfiltfilt(sos, x):
    return signal.sosfiltfilt(sos, x)


@example(SECTIONS)
def sos2tf(sos):
    return signal.sos2tf(sos)


@example(NUMERATOR, DENOMINATOR)
def tf2zpk(b, a):
    return signal.tf2zpk(b, a)


@example(NUMERATOR, WAVE)
def upfirdn(h, x):
    return signal.upfirdn(h, x, 2, 3)


@example(np.array([0.0, 0.5, 1.0]), np.array([1.0, 1.0, 0.0]))
def firwin2(f, gain):
    return signal.firwin2(9, f, gain)


@example(WAVE)
def cspline1d(x):
    return signal.cspline1d(x)


@example(X[:, :3])
def from_translation(t):
    return spatial.transform.RigidTransform.from_translation(t).as_matrix()
