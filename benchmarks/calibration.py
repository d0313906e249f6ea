"""Is "converged" true? Seeded problems against their grids: ``python -m benchmarks.calibration [COUNT]``."""

import sys

import numpy as np

from tests.core.calibration import outcome


def main(count):
    outcomes = [outcome(seed) for seed in range(count)]
    good = [each for each in outcomes if each.converged]
    several = sum(each.peaks > 1 for each in outcomes)
    print(f"{count} problems in two parametrisations; {several} have several peaks; {len(good)} converged.")
    for name in ("mean_scores", "evidence_scores"):
        scores = np.abs(np.concatenate([getattr(each, name) for each in good]))
        worst = np.argmax([each.converged * np.abs(getattr(each, name)).max() for each in outcomes])
        print(
            f"{scores.size} {name.partition('_')[0]}s, in errors: rms {np.mean(scores**2) ** 0.5:.2f},",
            f"{np.mean(scores < 3):.1%} within 3 (target 95 %),",
            f"worst {scores.max():.1f} (limit 5; seed {worst})",
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
