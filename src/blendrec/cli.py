"""The `blendrec` command. Its imports are lazy, so that each subcommand starts quickly."""

import argparse
import json
import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args, get_origin

from blendrec.errors import ERROR_PREFIX, BlendrecError
from blendrec.reading.options import Feedback, FileOptions
lazy from blendrec.config import preset, read_yaml
lazy from blendrec.parallel import usable_cores
lazy from blendrec.reading.ratings import read_ratings
lazy from blendrec.serving.recommender import NEW_USER, Recommender
lazy from blendrec.serving.requests import item_ids
lazy from blendrec.settings import merged, validate
lazy from blendrec.storage.spreadsheets import csv_text
lazy from blendrec.workflow.launch import run_workflow


def _add_file_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("how to read the ratings, if the file leaves it unclear")
    for name, field in FileOptions.model_fields.items():
        kinds = field.annotation, *get_args(field.annotation)
        how: dict[str, Any] = {"metavar": "VALUE"}
        if bool in kinds:
            how = {"action": argparse.BooleanOptionalAction}
        elif get_origin(field.annotation) is list:
            how["action"] = "append"
        group.add_argument(f"--{name.replace('_', '-')}", help=field.description, **how)


def _given_options(args: argparse.Namespace) -> dict[str, Any]:
    given = {name: getattr(args, name) for name in FileOptions.model_fields}
    return {name: value for name, value in given.items() if value is not None}


def _file_options(args: argparse.Namespace) -> FileOptions:
    return validate(FileOptions, _given_options(args))


def _run(args: argparse.Namespace) -> int:
    own = read_yaml(args.config) if args.config else {}
    config = preset(args.preset, {"data": {"queries": None}}, own)
    keys = "ratings", "feedback", "queries", "sample", "test", "users", "items", "interactions"
    given = {key: getattr(args, key) for key in keys if getattr(args, key)}
    if args.repeats:
        config = merged(config, {"recommend": {"repeats": True}})
    config = merged(config, {"data": given | {"format": _given_options(args)}})
    named = [f"results/{name}" for name in args.only + args.also]
    targets = named if args.only else ["all", *named]
    cores = args.cores or usable_cores()
    status = run_workflow(config, args.out, cores, targets + args.snakemake, args.config)
    if not status and not args.snakemake:
        print(f"The results are in {args.out / 'results'}")
    return status


def _inspect(args: argparse.Namespace) -> None:
    summary = read_ratings(args.file, _file_options(args), args.feedback or "auto").summary
    print(json.dumps(summary.as_json(), indent=1) if args.json else summary.text())


def _show(table: Any, as_json: bool) -> None:
    if as_json:
        text = table.to_json(orient="records", force_ascii=False) + "\n"
    else:
        text = csv_text(table.drop(columns="reason_items", errors="ignore"))
    sys.stdout.buffer.write(text.encode())


def _filters(args: argparse.Namespace, model: Any) -> dict[str, Any]:
    """Of a flag's several files, or of a column's several values, any will do."""
    found: dict[str, Any] = {"where": {}}
    for column, value in args.where:
        found["where"].setdefault(column.casefold(), []).append(value)
    for flag in "only", "exclude":
        if files := getattr(args, flag):
            found[flag] = [own for file in files for own in item_ids(model.catalogue, Path(file))]
    return found


def _model(args: argparse.Namespace, ids: list[str] | None) -> Any:
    """A folder that is typed right after the ids is parsed as one more of them."""
    if args.model is not None:
        return Recommender.load(args.model, dict(args.family))
    if not ids or len(ids) < 2:
        raise BlendrecError("Name the model's folder, such as results/model.")
    return Recommender.load(ids.pop(), dict(args.family))


def _recommend(args: argparse.Namespace) -> None:
    model, users = _model(args, args.user), args.user
    if args.ratings:
        model, users = model.fold_in(args.ratings, options=_file_options(args)), [NEW_USER]
    wishes = _filters(args, model) | {"cap": dict(args.cap), "reasons": args.reasons}
    table = model.recommend(users, args.n, args.order, **wishes)
    for user in table.loc[~table["known"], "user"].unique():
        print(f"The user {user!r} is unknown, so these are popular items.", file=sys.stderr)
    _show(table, args.json)


def _similar(args: argparse.Namespace) -> None:
    model = _model(args, args.item)
    table = model.similar(args.item, args.n, together=args.together, **_filters(args, model))
    _show(table, args.json)


def _update(args: argparse.Namespace) -> None:
    if not (args.file or args.items or args.users or args.refit):
        raise BlendrecError("Name a file of new rows, or give --items, --users or --refit.")
    model, out = _model(args, None), args.out or args.model
    tables = {"items": args.items, "users": args.users}
    later = model.update(args.file, **tables, refit=args.refit, options=_file_options(args))
    later.save(out)
    rows, share, waiting = later.arrived
    print(
        f"Saved {out}. New or changed since the last full fit: {rows:,} rows, which is {share:.1%} "
        f"of that fit's. Waiting for a refit: {waiting:,}."
    )


def _setting(text: str) -> tuple[str, str]:
    column, has_sign, value = text.partition("=")
    if not has_sign:
        raise argparse.ArgumentTypeError(f"{text!r} has no = after the name")
    return column.strip(), value


def _cap(text: str) -> tuple[str, int]:
    column, value = _setting(text)
    return column, _count(value.strip())


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("blendrec", description="Predict ratings and recommend items.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, action: Any, summary: str, **more: Any) -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=summary, description=summary, **more)
        own.set_defaults(action=action)
        return own

    summary = "From ratings or events to a leaderboard, a saved model and lists."
    run = command("run", _run, summary, epilog="Arguments after -- go to Snakemake.")
    run.add_argument("ratings", metavar="RATINGS")
    run.add_argument("--queries", metavar="FILE", help="Pairs to predict, for submission.csv.")
    run.add_argument("--sample", metavar="FILE", help="A submission whose ids and order to copy.")
    run.add_argument("--test", metavar="FILE", help="True ratings or events, only to be scored.")
    run.add_argument("--items", metavar="FILE", action="append", help="Titles and features.")
    run.add_argument("--users", metavar="FILE", action="append", help="Features of users.")
    run.add_argument("--interactions", metavar="FILE", action="append", help="Unrated pairs.")
    run.add_argument("--repeats", action="store_true", help="Recommend what users have had, too.")
    run.add_argument("--out", metavar="DIR", type=Path, default=Path(), help="Gets results/.")
    run.add_argument("--preset", metavar="NAME", help="A file of presets/, such as best.")
    run.add_argument("--config", metavar="FILE", type=Path, help="Overrides of config.yaml.")
    run.add_argument("--cores", metavar="N", type=_count, help="Default: all.")
    more = "A further result to make, such as report.html or cv.csv."
    run.add_argument("--also", metavar="NAME", action="append", default=[], help=more)
    alone = "A result to make in place of the usual ones, such as test/leaderboard.csv or export."
    run.add_argument("--only", metavar="NAME", action="append", default=[], help=alone)

    inspect = command("inspect", _inspect, "Show how a file of ratings or events is read.")
    inspect.add_argument("file", metavar="FILE")
    inspect.add_argument("--json", action="store_true")

    recommend = command("recommend", _recommend, "Print users' top items, as CSV.")
    who = recommend.add_mutually_exclusive_group(required=True)
    who.add_argument("--user", metavar="ID", nargs="+", action="extend")
    who.add_argument("--ratings", metavar="FILE", help="A new user's ratings or events.")
    recommend.add_argument("--order", choices=["chance", "rating"], default="chance")
    most = "At most N items that share a value of this column."
    repeated: dict[str, Any] = {"action": "append", "default": []}
    recommend.add_argument("--cap", metavar="COLUMN=N", type=_cap, help=most, **repeated)
    why = "Give up to N of the user's items as each item's reason."
    recommend.add_argument("--reasons", metavar="N", type=_count, default=0, help=why)

    similar = command("similar", _similar, "Print the items most like these items, as CSV.")
    similar.add_argument("--item", metavar="ID", nargs="+", action="extend", required=True)
    similar.add_argument("--together", action="store_true", help="One list, for a basket.")

    update = command("update", _update, "Add new ratings or events to a saved model.")
    update.add_argument("model", metavar="MODEL_DIR", help="Such as results/model.")
    update.add_argument("file", metavar="FILE", nargs="?", help="Rows like those of its fit.")
    update.add_argument("--items", metavar="FILE", help="New or changed titles and features.")
    update.add_argument("--users", metavar="FILE", help="New or changed features of users.")
    update.add_argument("--out", metavar="DIR", help="Where to save it. Default: MODEL_DIR.")
    again = "Fit the members again, so that the rows count for all users. Default: for a batch."
    update.add_argument("--refit", action=argparse.BooleanOptionalAction, help=again)

    having = "Only items with this value, or in LOW..HIGH. Of one column's values, any will do."
    for own in recommend, similar:
        own.add_argument("model", metavar="MODEL_DIR", nargs="?", help="Such as results/model.")
        own.add_argument("-n", type=_count, default=10, help="The length of a list.")
        own.add_argument("--only", metavar="FILE", help="Items that may be listed.", **repeated)
        own.add_argument("--exclude", metavar="FILE", help="Items that may not.", **repeated)
        own.add_argument("--where", metavar="COLUMN=VALUE", type=_setting, help=having, **repeated)
        own.add_argument("--json", action="store_true", help="Print JSON, an object per row.")
    where = "A family of your own that the model holds, as under the config's `families`."
    for own in recommend, similar, update:
        own.add_argument("--family", metavar="NAME=CLASS", type=_setting, help=where, **repeated)
    kinds = "By default it is events if no column is the rating."
    for own in run, inspect:
        own.add_argument("--feedback", choices=get_args(Feedback), help=kinds)
    for own in run, inspect, recommend, update:
        _add_file_options(own)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    cut = words.index("--") if "--" in words and words[0] == "run" else len(words)
    args = _parser().parse_args(words[:cut], argparse.Namespace(snakemake=words[cut + 1 :]))
    # An update says what it skipped, and how far its refit is.
    level = logging.INFO if args.action is _update else logging.WARNING
    logging.basicConfig(format="%(message)s", level=level)
    try:
        return args.action(args) or 0
    except (BlendrecError, OSError) as error:
        print(f"{ERROR_PREFIX}{error}", file=sys.stderr)
        return 1
