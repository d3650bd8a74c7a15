"""A correction to how Snakemake decides what to run.

Once a job must run, `DAG.update_needrun` checks none of the jobs downstream, as they will follow.
But they do not follow across an `ancient` input. So with other queries, which the splits take as
ancient, a model whose settings had changed too would keep its old predictions.
"""

from typing import Any

from snakemake.dag import DAG

_update_needrun = DAG.update_needrun


async def _update_needrun_of_all(dag: Any, *args: Any, **options: Any) -> None:
    followers = {
        job: {
            other: files
            for other, files in dag.depending[job].items()
            if not all(file.is_ancient for file in files)
        }
        for job in dag.jobs
    }
    dag.bfs = lambda direction, job: DAG.bfs(dag, followers, job)  # How it finds those to skip.
    try:
        await _update_needrun(dag, *args, **options)
    finally:
        del dag.bfs


def check_jobs_past_ancient_inputs() -> None:
    DAG.update_needrun = _update_needrun_of_all
