"""Progress lines with an ETA, and the time and the learning curve of a fit."""

import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

log = logging.getLogger("blendrec")

SECONDS_BETWEEN_LINES = 10.0


@dataclass(frozen=True)
class Stopwatch:
    started: float = field(default_factory=time.perf_counter)
    cpu_started: float = field(default_factory=time.process_time)

    def record(self) -> dict[str, float]:
        """The times that a leaderboard shows, as a job's record names them."""
        return {
            "model_seconds": time.perf_counter() - self.started,
            "model_cpu_seconds": time.process_time() - self.cpu_started,
        }


@dataclass
class Progress:
    """Plain lines rather than a bar, since jobs share a console and cluster logs have none."""

    label: str = "fit"
    curve: list[dict[str, float]] = field(default_factory=list)

    def steps(self, total: int) -> Iterator[int]:
        """Like `range(total)`, and logs the time left now and then."""
        reported = time.monotonic()
        done_then = 0
        for step in range(total):
            yield step
            now, done = time.monotonic(), step + 1
            if not step:  # It may have compiled kernels, so it says nothing of the rest.
                reported, done_then = now, done
            elif now - reported >= SECONDS_BETWEEN_LINES and done < total:
                left = (now - reported) / (done - done_then) * (total - done)
                log.info("%s: %d/%d, ETA %d:%02d", self.label, done, total, *divmod(left, 60))
                reported, done_then = now, done

    def record(self, step: int, **errors: float) -> None:
        """Add a point to the learning curve: `train` and, on an inner split, `validation`."""
        self.curve.append({"step": step + 1} | {key: float(x) for key, x in errors.items()})
