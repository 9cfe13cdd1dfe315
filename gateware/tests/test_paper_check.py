"""The check of Pham et al.: the compact and the normal accelerator agree on 100,000 inputs."""

import random

import pytest
from migen import Cat, Signal

from blakesmith_gateware.cores.arithmetic import Portable
from blakesmith_gateware.cores.unrolled import Normal, Unrolled
from blakesmith_gateware.hashes.algorithms import ALGORITHMS
from support import oracle, work
from support.replay import Replay

JOBS = 200
NONCES_PER_JOB = 500
ONE_STAGE_A_ROUND = 0.5


def output_port(module, value):
    port = Signal(len(value))
    module.comb += port.eq(value)
    return port


def compact_digests(algorithm, jobs):
    core = Unrolled(algorithm, range(8), ONE_STAGE_A_ROUND, Portable())
    inputs = {"job": Signal(len(core.job)), "first_nonce": core.first_nonce, "run": core.run}
    core.comb += core.job.eq(inputs["job"])
    outputs = {"valid": output_port(core, core.valid), "words": output_port(core, Cat(core.words))}
    clocks = []
    for header, first in jobs:
        static = {"job": work.job_port(core, header), "first_nonce": first}
        clocks += [static] + [static | {"run": 1}] * NONCES_PER_JOB + [static] * 20
    return [seen["words"] for seen in Replay.of(core, inputs, outputs).run(clocks) if seen["valid"]]


def normal_digests(algorithm, jobs):
    compression = algorithm.last_block
    core = Normal(compression, ONE_STAGE_A_ROUND, Portable())
    inputs = {"given": Signal(24 * compression.width)}
    core.comb += Cat(core.inputs).eq(inputs["given"])
    clocks = []
    for header, first in jobs:
        chaining = work.chaining(algorithm, header)
        for nonce in range(first, first + NONCES_PER_JOB):
            block = work.last_block(algorithm, oracle.with_nonce(header, nonce))
            given = work.pack([*chaining, *compression.words(block)], compression.width)
            clocks.append({"given": given})
    replay = Replay.of(core, inputs, {"words": output_port(core, Cat(core.words))})
    return [seen["words"] for seen in replay.run(clocks + [{}] * core.latency)[core.latency :]]


@pytest.mark.parametrize("name", ["decred-blake256", "x11"])
def test_compact_normal_and_library_agree(name):
    algorithm, rng = ALGORITHMS[name], random.Random(4)
    jobs = [
        (oracle.random_header(name, rng), rng.randrange(2**32 - NONCES_PER_JOB))
        for _ in range(JOBS)
    ]
    headers = [
        oracle.with_nonce(header, first + offset)
        for header, first in jobs
        for offset in range(NONCES_PER_JOB)
    ]
    compression = algorithm.last_block
    expected = [
        work.pack(compression.words(digest), compression.width)
        for digest in oracle.digests(name, headers)
    ]
    assert len(set(expected)) == 100_000
    # Not inside an assert, where Migen would name signals after pytest's own variables.
    compact, normal = compact_digests(algorithm, jobs), normal_digests(algorithm, jobs)
    assert compact == normal == expected
