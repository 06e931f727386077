"""More functions of scikit-learn and SciPy, for advice_accuracy.py."""

from downstream_examples import BINARY, GUESSES, LABELS, POSITIVE, PROBABILITY, WAVE, A, B, X, Y
from scipy import fft, integrate, signal, stats
from scipy.spatial import transform
from sklearn import linear_model, metrics, mixture, naive_bayes, preprocessing
from sklearn.metrics import pairwise
from sklearn.utils import extmath

from xcompat.testing import example


@example(LABELS, GUESSES)
def precision_score(y, guess):
    return metrics.precision_score(y, guess, average="weighted")


@example(LABELS, GUESSES)
def balanced_accuracy_score(y, guess):
    return metrics.balanced_accuracy_score(y, guess)


@example(LABELS, GUESSES)
def cohen_kappa_score(y, guess):
    return metrics.cohen_kappa_score(y, guess)


@example(LABELS, GUESSES)
def hamming_loss(y, guess):
    return metrics.hamming_loss(y, guess)


@example(LABELS, GUESSES)
def jaccard_score(y, guess):
    return metrics.jaccard_score(y, guess, average="micro")


@example(BINARY, PROBABILITY)
def precision_recall_curve(y, p):
    return metrics.precision_recall_curve(y, p)


@example(BINARY, PROBABILITY)
def det_curve(y, p):
    return metrics.det_curve(y, p)


@example(A, B)
def mean_pinball_loss(a, b):
    return metrics.mean_pinball_loss(a, b)


@example(A, B)
def d2_tweedie_score(a, b):
    return metrics.d2_tweedie_score(a, b, power=1)


@example(A, B)
def mean_squared_log_error(a, b):
    return metrics.mean_squared_log_error(a, b)


@example(X)
def cosine_distances(x):
    return pairwise.cosine_distances(x)


@example(X, Y)
def manhattan_distances(x, y):
    return pairwise.manhattan_distances(x, y)


@example(X, POSITIVE)
def paired_euclidean_distances(x, y):
    return pairwise.paired_euclidean_distances(x, y)


@example(X, Y)
def sigmoid_kernel(x, y):
    return pairwise.sigmoid_kernel(x, y)


@example(X)
def max_abs_scaler(x):
    return preprocessing.MaxAbsScaler().fit_transform(x)


@example(X)
def kernel_centerer(x):
    return preprocessing.KernelCenterer().fit_transform(x @ x.T)


@example(LABELS)
def label_binarize(y):
    return preprocessing.label_binarize(y, classes=[0, 1, 2])


@example(X, LABELS)
def gaussian_nb(x, y):
    return naive_bayes.GaussianNB().fit(x, y).predict_proba(x)


@example(X)
def gaussian_mixture(x):
    return mixture.GaussianMixture(2, init_params="random", random_state=0).fit(x).score(x)


@example(X, LABELS)
def ridge_classifier(x, y):
    return linear_model.RidgeClassifier(solver="svd").fit(x, y).predict(x)


@example(X)
def randomized_svd(x):
    return extmath.randomized_svd(x, 2, power_iteration_normalizer="QR", random_state=0)


@example(X)
def kurtosis(x):
    return stats.kurtosis(x, bias=False)


@example(X)
def sem(x):
    return stats.sem(x)


@example(X)
def describe(x):
    return stats.describe(x)


@example(A)
def tmean(a):
    return stats.tmean(a, (0.7, 1.8))


@example(POSITIVE)
def hmean(x):
    return stats.hmean(x)


@example(A)
def circmean(a):
    return stats.circmean(a)


@example(LABELS)
def mode(y):
    return stats.mode(y)


@example(A)
def skewtest(a):
    return stats.skewtest(a)


@example(A, B)
def bartlett(a, b):
    return stats.bartlett(a, b)


@example(PROBABILITY)
def combine_pvalues(p):
    return stats.combine_pvalues(p)


@example(A)
def differential_entropy(a):
    return stats.differential_entropy(a)


@example(A, B)
def mannwhitneyu(a, b):
    return stats.mannwhitneyu(a, b)


@example(A)
def boxcox_llf(a):
    return stats.boxcox_llf(0.5, a)


@example(A)
def lmoment(a):
    return stats.lmoment(a)


@example(WAVE)
def cumulative_simpson(x):
    return integrate.cumulative_simpson(x, dx=0.5)


@example(WAVE)
def romb(x):
    return integrate.romb(x[:17])


@example(WAVE)
def resample(x):
    return signal.resample(x, 20)


@example(WAVE)
def envelope(x):
    return signal.envelope(x)


@example(WAVE, A)
def correlate(x, a):
    return signal.correlate(x, a, method="fft")


@example(WAVE, A)
def oaconvolve(x, a):
    return signal.oaconvolve(x, a)


@example(A, B)
def lp2hp(a, b):
    return signal.lp2hp(a[:3], b[:4])


@example(A, B)
def bilinear_zpk(a, b):
    return signal.bilinear_zpk(-a[:2], -b[:3], 1.0, fs=2.0)


@example(WAVE)
def fht(x):
    return fft.fht(x, 0.1, 0.5)


@example(X)
def rotation(x):
    return transform.Rotation.from_quat(x).as_rotvec()
