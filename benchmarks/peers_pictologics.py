"""Pictologics' side of the extraction benchmark. It needs Python 3.12, so its own interpreter runs this file.

Arguments: "once" or "warm", the CT, the mask, and which set of features, "43" or "107".
"""

import json
import sys
import time

import pictologics

FAMILIES = {
    "43": ["morphology", "intensity", "glcm"],
    "107": ["morphology", "intensity", "glcm", "glrlm", "glszm", "ngldm", "ngtdm"],
}


def main(mode: str, image: str, mask: str, features: str) -> None:
    steps = [
        {"step": "discretise", "params": {"method": "FBS", "bin_width": 25.0, "min_val": 0.0}},
        {"step": "extract_features", "params": {"families": FAMILIES[features]}},
    ]
    pipeline = pictologics.RadiomicsPipeline(load_standard=False).add_config("set", steps)
    measured = pipeline.run(image, mask, config_names=["set"])["set"]
    result = {"mean": measured["mean_intensity_Q4LE"]}

    def best(repeats: int, *inputs: object) -> float:
        times = []
        for _ in range(repeats):
            start = time.process_time()
            pipeline.run(*inputs, config_names=["set"])
            times.append(time.process_time() - start)
        return min(times)

    if mode == "warm":
        result["files"] = best(2, image, mask)
        ct = pictologics.load_image(image)
        result["memory"] = best(15, ct, pictologics.load_image(mask, reference_image=ct, stored_type=True))
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
