for files in wiring().rules.values():
    for target in spellings(files.published):

        rule:
            name:
                target
            input:
                files.outputs["record"],


if engine.is_main:
    with plain_errors():
        guards.spare_inputs(wiring().rules.values(), settings, engine.config_files)
        guards.spare_other_results(wiring().rules.values())
    engine.after_success(tidy_up)
