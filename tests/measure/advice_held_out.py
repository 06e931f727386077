"""Functions of scikit-learn and SciPy that advice was not developed against."""

from downstream_examples import BINARY, GUESSES, LABELS, POSITIVE, PROBABILITY, WAVE, A, B, X, Y
from scipy import cluster, optimize, signal, stats
from sklearn import linear_model, metrics, preprocessing
from sklearn.metrics import pairwise
from sklearn.utils import extmath

from xcompat.testing import example


@example(LABELS, GUESSES)
def recall_score(y, guess):
    return metrics.recall_score(y, guess, average=None)


@example(LABELS, GUESSES)
def multilabel_confusion_matrix(y, guess):
    return metrics.multilabel_confusion_matrix(y, guess)


@example(BINARY, PROBABILITY)
def d2_brier_score(y, p):
    return metrics.d2_brier_score(y, p)


@example(A, B)
def d2_absolute_error_score(a, b):
    return metrics.d2_absolute_error_score(a, b)


@example(A, B)
def mean_gamma_deviance(a, b):
    return metrics.mean_gamma_deviance(a, b)


@example(X, LABELS)
def calinski_harabasz_score(x, y):
    return metrics.calinski_harabasz_score(x, y)


@example(X, LABELS)
def davies_bouldin_score(x, y):
    return metrics.davies_bouldin_score(x, y)


@example(X, Y)
def laplacian_kernel(x, y):
    return pairwise.laplacian_kernel(x, y)


@example(POSITIVE)
def additive_chi2_kernel(x):
    return pairwise.additive_chi2_kernel(x)


@example(X)
def self_distances(x):
    return pairwise.euclidean_distances(x)


@example(X)
def normalizer(x):
    return preprocessing.Normalizer("max").fit_transform(x)


@example(X, A)
def ridge_cv(x, a):
    return linear_model.RidgeCV().fit(x, a).predict(x)


@example(X, Y)
def svd_flip(u, v):
    return extmath.svd_flip(u, v[:4, :])


@example(X)
def moment(x):
    return stats.moment(x, 3)


@example(A)
def tvar(a):
    return stats.tvar(a, (0.7, 1.8))


@example(A)
def tmax(a):
    return stats.tmax(a, 1.8)


@example(POSITIVE)
def pmean(x):
    return stats.pmean(x, 2)


@example(POSITIVE)
def gstd(x):
    return stats.gstd(x)


@example(A)
def kstat(a):
    return stats.kstat(a, 3)


@example(A)
def jarque_bera(a):
    return stats.jarque_bera(a)


@example(A)
def chisquare(a):
    return stats.chisquare(a)


@example(A, B)
def levene(a, b):
    return stats.levene(a, b)


@example(A, B)
def kruskal(a, b):
    return stats.kruskal(a, b)


@example(A, B)
def wilcoxon(a, b):
    return stats.wilcoxon(a, b, method="asymptotic")


@example(A)
def iqr(a):
    return stats.iqr(a)


@example(A)
def yeojohnson_llf(a):
    return stats.yeojohnson_llf(0.5, a)


@example(X)
def directional_stats(x):
    return stats.directional_stats(x).mean_direction


@example(X)
def hilbert2(x):
    return signal.hilbert2(x)


@example(A, B)
def lp2bp(a, b):
    return signal.lp2bp(a[:3], b[:4])


@example(A)
def freqz(a):
    return signal.freqz(a, worN=8)


@example(A, B)
def zpk2tf(a, b):
    return signal.zpk2tf(a[:2], b[:3], 1.0)


@example(A)
def vectorstrength(a):
    return signal.vectorstrength(a, 0.5)


@example(WAVE)
def savgol_filter(x):
    return signal.savgol_filter(x, 5, 2)


@example(A)
def rosen_der(a):
    return optimize.rosen_der(a)


@example(X, Y)
def vq(x, y):
    return cluster.vq.vq(x, y)
