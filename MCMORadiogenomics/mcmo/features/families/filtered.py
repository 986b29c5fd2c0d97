"""pyradiomics' 93 first-order and texture features, on each of five LoG and eight wavelet images."""

from mcmo.features.extractor.usual import usual_family

_SIGMAS_MM = [1.0, 2.0, 3.0, 4.0, 5.0]
_BANDS = ("LLH", "LHL", "LHH", "HLL", "HLH", "HHL", "HHH", "LLL")

FAMILY = usual_family(
    title="pyradiomics' 1,209 features of filtered images",
    subject="features of Laplacian-of-Gaussian (sigma 1 to 5 mm) and wavelet (coif1) images",
    image_types={"LoG": {"sigma": _SIGMAS_MM}, "Wavelet": {}},
    images=[*(f"log-sigma-{mm:.0f}-0-mm-3D" for mm in _SIGMAS_MM), *(f"wavelet-{band}" for band in _BANDS)],
)
