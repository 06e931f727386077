"""A fourth set of functions of scikit-learn and SciPy that advice was developed against."""

import numpy as np
from downstream_examples import BINARY, GUESSES, LABELS, POSITIVE, PROBABILITY, A, B, X, Y
from scipy import differentiate, optimize, signal, spatial, special, stats
from sklearn import decomposition, kernel_approximation, metrics, preprocessing
from sklearn.metrics import pairwise

from xcompat.testing import example

ZEROS, POLES = np.array([-1.0, -0.5]), np.array([-0.3, -2.0, -4.0])


@example(LABELS, GUESSES)
def matthews_corrcoef(y, guess):
    return metrics.matthews_corrcoef(y, guess)


@example(LABELS, GUESSES)
def precision_recall_fscore_support(y, guess):
    return metrics.precision_recall_fscore_support(y, guess)


@example(BINARY, PROBABILITY)
def confusion_matrix_at_thresholds(y, p):
    return metrics.confusion_matrix_at_thresholds(y, p)


@example(A, B)
def d2_pinball_score(a, b):
    return metrics.d2_pinball_score(a, b)


@example(A, B)
def mean_tweedie_deviance(a, b):
    return metrics.mean_tweedie_deviance(a, b, power=1.5)


@example(A, B)
def root_mean_squared_log_error(a, b):
    return metrics.root_mean_squared_log_error(a, b)


@example(X, POSITIVE)
def paired_manhattan_distances(x, y):
    return pairwise.paired_manhattan_distances(x, y)


@example(X, Y)
def pairwise_distances(x, y):
    return pairwise.pairwise_distances(x, y)


@example(X)
def binarizer(x):
    return preprocessing.Binarizer().fit_transform(x)


@example(LABELS)
def label_binarizer(y):
    return preprocessing.LabelBinarizer().fit_transform(y)


@example(X)
def randomized_pca(x):
    return decomposition.PCA(2, svd_solver="randomized", random_state=0).fit(x).components_


@example(X)
def nystroem(x):
    return kernel_approximation.Nystroem(n_components=5, random_state=0).fit_transform(x)


@example(A)
def tstd(a):
    return stats.tstd(a)


@example(A)
def tsem(a):
    return stats.tsem(a)


@example(A)
def circstd(a):
    return stats.circstd(a)


@example(A)
def gzscore(a):
    return stats.gzscore(a)


@example(A)
def kurtosistest(a):
    return stats.kurtosistest(a)


@example(A)
def ttest_1samp(a):
    return stats.ttest_1samp(a, 1.0)


@example(A)
def power_divergence(a):
    return stats.power_divergence(a)


@example(A, B)
def mood(a, b):
    return stats.mood(a, b)


@example(A, B)
def ansari(a, b):
    return stats.ansari(a, b)


@example(A, B)
def friedmanchisquare(a, b):
    return stats.friedmanchisquare(a, b, a * b)


@example(A)
def trimboth(a):
    return stats.trimboth(a, 0.1)


@example(B, A)
def convolve(b, a):
    return signal.convolve(b, a)


@example(B, A)
def polynomial_filter(b, a):
    return signal.lfilter(b, a, a)


@example(ZEROS, POLES)
def lp2bp_zpk(z, p):
    return signal.lp2bp_zpk(z, p, 1.0)


@example(ZEROS, POLES)
def freqz_zpk(z, p):
    return signal.freqz_zpk(z, p, 1.0, worN=8)


@example(ZEROS, POLES)
def freqs(b, a):
    return signal.freqs(b, a, worN=8)


@example(ZEROS, POLES)
def normalized_filter(b, a):
    return signal.normalize(b, a)


@example(X)
def rosen_hess(x):
    return optimize.rosen_hess(x[0, :])


@example(X)
def rotation_vectors(x):
    return spatial.transform.Rotation.from_rotvec(x[:, :3]).inv().as_euler("xyz")


@example(A)
def derivative(a):
    return differentiate.derivative(special.expit, a).df
