from .extract import Features as Features
from .extract import extract_features as extract_features
from .extract import measure as measure
from .extract import measure_variants as measure_variants
from .extract import region_for as region_for
from .names import FEATURE_NAMES as FEATURE_NAMES
from .settings import FeatureSettings as FeatureSettings
