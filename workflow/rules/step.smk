def step_rule(
    describe,
    label,
    *costs,
    name=None,
    threaded=False,
    environment="core",
    after=(),
    only=None,
    gpu=None,
    priority=0,
    published=None,
    **outputs,
):
    """The rule that runs a step of `plan`, which says what it reads and with which settings.

    `label` names its record and log. It waits for `after`, and `only` constrains its wildcards.
    Live products read a `published` result, and Snakemake deletes a job's outputs when it starts or
    fails. So that result is no output: the job swaps it in, and it is a target by name.
    """
    name = name or describe.__name__
    outputs["record"], log = f"results/records/{label}.json", f"results/logs/{label}.log"
    wiring.rules[name] = RuleFiles(outputs, log, published)

    def inputs(wildcards):
        with plain_errors():
            step = describe(**wildcards)
        remake_if_needed(step)
        return files_of(step.inputs)

    def job(wildcards):
        with plain_errors():
            return json.dumps(wiring.job(describe(**wildcards)))

    rule:
        name:
            name
        input:
            *after,
            inputs,
        output:
            **outputs,
        log:
            log,
        wildcard_constraints:
            **(only or {}),
        priority: priority
        conda:
            f"../../envs/{environment}.yaml"
        threads: most_threads if threaded else 1
        resources:
            **sized(*costs),
            **({"gpu": gpu} if gpu else {}),
        params:
            job=job,
            # Users' files are no inputs, since Snakemake would go by their dates and take braces in
            # their names for wildcards. Their content is in `job`.
            sources=unwatched(lambda wildcards: describe(**wildcards).arguments.get("sources")),
            published=published,
            families=unwatched(lambda wildcards: families.registered()),
        script:
            "../scripts/run_step.py"

    for target in spellings(published):

        rule:
            name:
                target
            input:
                outputs["record"],
