"""The names of the 43 features, in the order of a feature table's columns."""

GEOMETRY = (
    "volume",
    "size_x",
    "size_y",
    "size_z",
    "size_p1",
    "size_p2",
    "size_p3",
    "surface_area",
    "roundness",
    "compactness_1",
    "compactness_2",
    "spherical_disproportion",
    "surface_to_volume_ratio",
)

INTENSITY = (
    "minimum",
    "maximum",
    "mean",
    "median",
    "sum",
    "variance",
    "standard_deviation",
    "skewness",
    "kurtosis",
)

TEXTURE = {
    "autocorrelation": "Autocorrelation",
    "contrast": "Contrast",
    "correlation": "Correlation",
    "cluster_prominence": "ClusterProminence",
    "cluster_shade": "ClusterShade",
    "dissimilarity": "DifferenceAverage",
    "energy": "JointEnergy",
    "entropy": "JointEntropy",
    "homogeneity": "Idm",
    "maximum_probability": "MaximumProbability",
    "variance": "SumSquares",
    "sum_average": "SumAverage",
    "sum_variance": "ClusterTendency",
    "sum_entropy": "SumEntropy",
    "difference_variance": "DifferenceVariance",
    "difference_entropy": "DifferenceEntropy",
    "information_correlation_1": "Imc1",
    "information_correlation_2": "Imc2",
    "inverse_difference": "Id",
    "inverse_difference_normalized": "Idn",
    "inverse_difference_moment_normalized": "Idmn",
}
"""Each texture feature and its name in pyradiomics' GLCM class."""

FEATURE_NAMES = (
    *(f"geometry_{name}" for name in GEOMETRY),
    *(f"intensity_{name}" for name in INTENSITY),
    *(f"texture_{name}" for name in TEXTURE),
)
