"""More functions of scikit-learn and SciPy that advice was developed against."""

import numpy as np
from downstream_examples import BINARY, GUESSES, LABELS, POSITIVE, PROBABILITY, WAVE, A, B, X, Y
from scipy import cluster, fft, optimize, signal, spatial, stats
from sklearn import decomposition, linear_model, metrics, preprocessing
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
