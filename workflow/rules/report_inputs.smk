from functools import cache

from blendrec.workflow.fingerprint import file_hash
from blendrec.report import TEMPLATES
from blendrec.report.upstream import upstream


def report_sources(wildcards=None):
    return {
        "main": list(rules.all.input),
        "summary": rules.read_ratings.output.summary,
        "leaderboard": rules.write_leaderboard.output.table,
        "cv": [rules.cross_validate.output.table] * settings.sections.report.cv,
        "weights": rules.fit_blend.output.weights,
        "blend": rules.fit_blend.output.predictions,
        "ranking": rules.score_ranking.output.table,
        "predictions": predictions(settings.leaderboard, ["holdout"]),
        "truth": truths(["holdout"])[0],
    }


@cache
def reported_jobs():
    return upstream(workflow.rules, "write_report", flatten(report_sources().values()))


def report_job(wildcards):
    return job(
        "write_report",
        templates=[file_hash(path) for path in sorted(TEMPLATES.iterdir())],
        name=Path(settings.data.ratings).name,
        split=settings.split.affecting("holdout"),
        models=settings.leaderboard,
        blend=settings.blend,
        needs=reported_jobs().needs,
    )
