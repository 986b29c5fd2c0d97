"""pyradiomics' 107 features of the unfiltered image."""

from mcmo.features.extractor.usual import usual_family

FAMILY = usual_family(
    title="pyradiomics' 107 standard features",
    subject="shape, first-order and texture features",
    image_types={"Original": {}},
    images=["original"],
)
