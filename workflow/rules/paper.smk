step_rule(
    plan.score_blender,
    "blenders/{method}/{subset}",
    lambda wildcards: sizing.tables_cost(len(settings.subsets[wildcards.subset])),
    only={"method": one_of(BLENDERS), "subset": one_of(settings.subsets)},
    score="results/blenders/{method}/{subset}.json",
)
step_rule(plan.compare_blenders, "blenders", tables(), table="results/blenders.csv")
step_rule(
    plan.select_members, "selection", tables(settings.candidates), table="results/selection.csv"
)
step_rule(
    plan.write_paper_table,
    "paper/table1",
    tables(),
    table="results/paper/table1.csv",
    markdown="results/paper/table1.md",
)
step_rule(
    plan.draw_paper_figure,
    "paper/figure1",
    tables(),
    table="results/paper/figure1.csv",
    figure="results/paper/figure1.svg",
)


rule paper:
    input:
        rules.write_paper_table.output.table,
        rules.draw_paper_figure.output.figure,
