"""The service beside the batch job, an empty Serve route, overload, faults and its own contract. All on loopback.

    IDEAMETER_DATA=... python -m benchmarks.online RUN [--model MODEL] [--students N] [--minutes N] [PART ...]

RUN is a run of the SCTT cohort (`ideameter score sctt/cohort.csv -o RUN`). Each request holds one answer, except
in `same` and `students`, where it holds one student's. Timed answers get a number appended,
so that none is in the norms.
"""

import argparse
import asyncio
import itertools
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import aiohttp
import numpy as np
import pandas as pd
import psutil
import uvloop

import ideameter
from benchmarks.common import whole_command

PARTS = ("same", "latency", "clients", "students", "overload", "faults", "contract")
#: These are compared with the batch job, which takes minutes.
BESIDE_BATCH = {"same", "clients", "students"}
#: For the memory under overload: a word of a process's command line, and the process's name in the output.
PROCESSES = {"Scorer": "scorers", "Proxy": "proxy", "Meter": "meter"}
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


class Bench:
    def __init__(self, arguments, scratch):
        self.norms, self.models = arguments.run / "norms", arguments.model
        run = ideameter.Run.open(arguments.run)
        ideas = run.table("ideas").to_pandas()
        chosen = sorted(set(ideas.student_id))[: arguments.students]
        self.answers = (
            ideas[ideas.student_id.isin(chosen)][["student_id", "item", "form", "text"]]
            .fillna("")
            .rename(columns={"text": "response"})
        )
        rows = self.answers[self.answers.response != ""].sample(frac=1, random_state=0).to_dict("records")
        self.fresh = (
            row | {"response": f"{row['response']} {n}"} for n, row in enumerate(itertools.cycle(rows))
        )
        self.capacity, self.minutes = None, arguments.minutes
        if BESIDE_BATCH.intersection(arguments.parts):
            self.score_as_batch(scratch)

    def score_as_batch(self, scratch):
        self.answers.to_csv(scratch / "answers.csv", index=False)
        options = ["--norms", self.norms, *(part for model in self.models for part in ("--model", model))]
        # The service runs on Ray, so the batch job that it is compared with does too, however small.
        options += ["--engine", "ray"]
        seconds, _ = whole_command("score", scratch / "answers.csv", "-o", scratch / "run", *options)
        self.batch = ideameter.Run.open(scratch / "run")
        count, stages = len(self.answers), self.batch.manifest.timings
        self.batch_rates = count / seconds, count / stages["encode"]
        print(
            f"Batch, {count:,} answers: {self.batch_rates[0]:.0f} a second; encode stage {self.batch_rates[1]:.0f}"
        )

    async def post(self, rows, route="/v1/score"):
        began = time.perf_counter()
        try:
            async with self.http.post(self.service.url + route, json={"responses": rows}) as reply:
                return reply.status, await reply.json(), time.perf_counter() - began
        except (aiohttp.ClientError, TimeoutError) as error:
            return type(error).__name__, None, time.perf_counter() - began

    async def closed_loop(self, clients, running, rows=None, route="/v1/score"):
        async def client():
            results = []
            while running():
                results.append(await self.post(rows or [next(self.fresh)], route))
                await asyncio.sleep(0 if results[-1][0] == 200 else 0.2)
            return results

        return [own for part in await asyncio.gather(*(client() for _ in range(clients))) for own in part]

    async def same(self):
        gate = asyncio.Semaphore(4)

        async def student(rows):
            async with gate:
                return (await self.post(rows.to_dict("records")))[1]

        replies = await asyncio.gather(*(student(own) for _, own in self.answers.groupby("student_id")))
        online = pd.DataFrame([idea for reply in replies for idea in reply["ideas"]]).set_index("idea_id")
        batch = self.batch.table("ideas").to_pandas().set_index("idea_id")
        online = online.loc[batch.index]
        same = online.concept_id.fillna("") == batch.concept_id.fillna("")
        print(f"Same concepts: {same.mean():.3%} of {len(batch):,}")
        if "rated_originality" in batch:
            gap = (
                online.rated_originality - batch.rated_originality
            ).abs().max() / batch.rated_originality.std()
            print(f"Largest gap in rated scores: {gap:.5f} SD")

    async def p95(self, route="/v1/score", count=300):
        seconds = [(await self.post([next(self.fresh)], route))[2] for _ in range(count)]
        return 1000 * np.percentile(seconds[count // 10 :], 95)

    async def latency(self):
        empty, own = await self.p95("/empty"), await self.p95()
        print(f"One idea: p95 {own:.1f} ms; an empty route {empty:.1f} ms; ratio {own / empty:.2f}")

    async def find_capacity(self, seconds=20):
        began = time.perf_counter()
        results = await self.closed_loop(32, lambda: time.perf_counter() < began + seconds)
        self.capacity = sum(status == 200 for status, *_ in results) / (time.perf_counter() - began)

    async def clients(self):
        await self.find_capacity()
        shares = [f"{self.capacity / rate:.0%}" for rate in self.batch_rates]
        print(
            f"32 clients: {self.capacity:.0f} answers a second; "
            f"of the batch command {shares[0]}, of its encode stage {shares[1]}"
        )

    async def students(self, seconds=20):
        cohort = itertools.cycle([own.to_dict("records") for _, own in self.answers.groupby("student_id")])
        began, answers = time.perf_counter(), []

        async def client():
            while time.perf_counter() < began + seconds:
                rows = [row | {"response": f"{row['response']} {len(answers)}"} for row in next(cohort)]
                status = (await self.post(rows))[0]
                answers.append(len(rows) * (status == 200))
                await asyncio.sleep(0 if status == 200 else 1)

        await asyncio.gather(*(client() for _ in range(32)))
        rate = sum(answers) / (time.perf_counter() - began)
        print(f"32 clients, a student each: {rate:.0f} answers a second; {rate / self.batch_rates[0]:.0%}")

    async def overload(self):
        if not self.capacity:
            await self.find_capacity()
        before, statuses, memory, tasks = await self.p95(count=100), Counter(), [], set()
        seconds = 60 * self.minutes

        def note_memory():
            sizes = service_memory()
            parts = ", ".join(f"{name} {size:.3f}" for name, size in sorted(sizes.items()))
            print(
                f"Minute {len(memory)}: {sizes.total():.3f} GB (RSS): {parts}; {dict(statuses)}", flush=True
            )
            memory.append(sizes.total())

        async def once():
            statuses[(await self.post([next(self.fresh)]))[0]] += 1

        began, sent = time.perf_counter(), 0
        while (now := time.perf_counter() - began) < seconds:
            # The bound keeps the client within its open files; what it holds back shows in the rate sent.
            while sent < 10 * self.capacity * now and len(tasks) < 900:
                tasks.add(task := asyncio.create_task(once()))
                task.add_done_callback(tasks.discard)
                sent += 1
            if now >= 60 * len(memory):
                note_memory()
            await asyncio.sleep(0.005)
        note_memory()
        await asyncio.gather(*tasks)
        print(
            f"Overload: {sent / seconds / self.capacity:.1f} times capacity, {dict(statuses)}; "
            f"memory after the first minute {memory[1]:.2f} GB, after the last {memory[-1]:.2f} GB; "
            f"p95 before {before:.1f} ms, after {await self.p95(count=100):.1f} ms"
        )

    async def faults(self):
        rows = self.answers[:3].to_dict("records")
        right = (await self.post(rows))[1]
        for name, fault in (("A replica killed", self.kill), ("The models changed", self.change)):
            began, acting = time.perf_counter(), asyncio.create_task(asyncio.to_thread(fault))
            results = await self.closed_loop(2, lambda acting=acting: not acting.done(), rows)
            await acting
            results.append(await self.post(rows))
            good = [reply for status, reply, _ in results if status == 200]
            wrong = sum(not agrees(reply, right) for reply in good)
            print(
                f"{name}: {dict(Counter(own[0] for own in results))}, wrong {wrong}, versions seen "
                f"{len({str(reply['versions']) for reply in good})}, "
                f"whole again after {time.perf_counter() - began:.0f} s"
            )

    def kill(self):
        from ray import serve

        def running():
            return (
                serve.status()
                .applications["ideameter"]
                .deployments["Scorer"]
                .replica_states.get("RUNNING", 0)
            )

        count = running()
        time.sleep(1)
        next(
            own for own in psutil.Process().children(recursive=True) if "Scorer" in " ".join(own.cmdline())
        ).kill()
        for wanted in (False, True):
            deadline = time.monotonic() + 180
            while (running() == count) != wanted:
                assert time.monotonic() < deadline
                time.sleep(0.5)

    def change(self):
        self.service.change(models=[])

    async def contract(self):
        with tempfile.TemporaryDirectory() as folder:
            command = [
                "run",
                f"{self.service.url}/openapi.json",
                "--checks",
                CHECKS,
                "--max-examples",
                "50",
                "--seed",
                "0",
            ]
            subprocess.run(
                [Path(sys.executable).with_name("schemathesis"), *command], cwd=folder, check=False
            )

    async def measure(self, service, parts):
        self.service = service
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as self.http:
            for part in parts:
                await getattr(self, part)()


def agrees(reply, right):
    """Rated scores are there exactly when the reply names the model."""
    rated = reply["versions"]["models"] == right["versions"]["models"]
    return all(
        own["concept_id"] == true["concept_id"]
        and own["rarity"] == true["rarity"]
        and abs((own["rated_originality"] or 0) - rated * (true["rated_originality"] or 0)) < 1e-3
        for own, true in zip(reply["ideas"], right["ideas"], strict=True)
    )


def service_memory():
    """RSS in GB, by kind of process. Mapped files stand apart: a vocabulary is paged in as its words come."""
    sizes = Counter()
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            command = "".join(process.cmdline()[:1])
            name = next((name for word, name in PROCESSES.items() if word in command), "rest of Ray")
            memory = process.memory_info()
            sizes[name] += (memory.rss - memory.shared) / 1e9
            sizes["mapped files"] += memory.shared / 1e9
    return sizes


def add_empty_route():
    from ray import serve

    @serve.deployment(ray_actor_options={"num_cpus": 0}, logging_config={"enable_access_log": False})
    async def empty(request):
        await request.body()
        return {}

    serve.run(empty.bind(), name="empty", route_prefix="/empty")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("run", type=Path)
    parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
    parser.add_argument("--model", action="append", default=[])
    parser.add_argument("--students", type=int)
    parser.add_argument("--minutes", type=int, default=10, help="of overload")
    arguments = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments, Path(scratch))
        with ideameter.serving(norms=bench.norms, models=bench.models, sheets=False, port=0) as service:
            add_empty_route()
            uvloop.run(bench.measure(service, arguments.parts))


if __name__ == "__main__":
    main()
