"""`show`, `comment`, `comments` and `debates`."""

from contextlib import suppress
from typing import Annotated

import typer

from workbench.cli.output import AsJson, InStudy, show

app = typer.Typer()
debates = typer.Typer(help="Open debates from refutations, speak in them and close them.", no_args_is_help=True)
app.add_typer(debates, name="debates")

_ARTIFACT = "A UUID, digest or id; a run's or reanalysis's folder; a protocol's file or name; or a corrected table."

Author = Annotated[str, typer.Option(help="Who writes this.")]
Text = Annotated[str, typer.Option(help="The words. PMIDs, DOIs, UUIDs, unit ids and digests in them are citations.")]
Label = Annotated[str | None, typer.Option(help="refutation, support, question, proposal or action.")]
DebateId = Annotated[str, typer.Argument(help="Its id, or that of its comment. The first eight characters will do.")]
Cite = Annotated[list[str] | None, typer.Option(help="A further citation. May be repeated.")]
Resolve = Annotated[bool, typer.Option("--resolve", help="Continue from every branch of a fork.")]


@app.command("show")
def show_run(
    run: Annotated[str | None, typer.Argument(help="Its folder or id. Default: the newest.")] = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Show a run, with its reviews, disputes and corrections; or a reanalysis."""
    from workbench.debates.standing import open_result

    show(open_result(run, study), as_json)


@app.command("comment")
def write_comment(
    artifact: Annotated[str, typer.Argument(help=_ARTIFACT)],
    author: Author,
    text: Text,
    label: Label = None,
    reply_to: Annotated[str | None, typer.Option(help="The id of the comment that this answers.")] = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Comment on a protocol, a run, a reanalysis or a proposal."""
    from workbench.debates.comments import comment

    show(comment(artifact, author=author, text=text, label=label, reply_to=reply_to, study=study), as_json)


@app.command("comments")
def list_comments(
    artifact: Annotated[str | None, typer.Argument(help=f"{_ARTIFACT} Default: all.")] = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """List the artifacts, their comments and the debates that those opened."""
    from workbench.debates.comments import comments

    show(comments(artifact, study=study), as_json)


@debates.command()
def confirm(
    comment: Annotated[str, typer.Argument(help="The comment's id.")],
    author: Author,
    label: Label = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Confirm the label suggested for your comment, or give another."""
    from workbench.debates.comments import confirm_label

    show(confirm_label(comment, author=author, label=label, study=study), as_json)


@debates.command()
def emit(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would be opened, and write nothing.")] = False,
    threshold: Annotated[
        int | None, typer.Option(help="Authors for a quorum. Default: WORKBENCH_CONSENSUS_THRESHOLD, or 3.")
    ] = None,
    every: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Repeat at this interval, until Ctrl-C.")
    ] = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Open a debate on each refutation with a citation or a quorum."""
    from workbench.debates.emitter import run_once
    from workbench.debates.repeating import run_every

    if every is None:
        show(run_once(dry_run, threshold=threshold, study=study), as_json)
        return
    last = None
    with suppress(KeyboardInterrupt):
        for last in run_every(every, dry_run, threshold=threshold, study=study):
            # A refutation that had to be skipped is reported, and must not stop the passes that follow.
            with suppress(typer.Exit):
                show(last, as_json)
    raise typer.Exit(0 if last is None or last.ok else 1)


@debates.command()
def status(study: InStudy = None, as_json: AsJson = False) -> None:
    """Count the passes, candidates and debates, and list the debates."""
    from workbench.debates.overview import debate_status

    show(debate_status(study), as_json)


@debates.command("show")
def show_transcript(debate: DebateId, study: InStudy = None, as_json: AsJson = False) -> None:
    """Show a debate's positions and turns, and the Expert's facts."""
    from workbench.debates.transcript import show_debate

    show(show_debate(debate, study), as_json)


@debates.command("speak")
def take_turn(
    debate: DebateId,
    author: Author,
    text: Text,
    seat: Annotated[str | None, typer.Option(help="Refuse unless it is this seat's turn.")] = None,
    cite: Cite = None,
    by_model: Annotated[bool, typer.Option("--by-model", help="A model wrote this, and --author names it.")] = False,
    resolve: Resolve = False,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Take the next turn: Theorist, Skeptic, Expert, then Synthesizer."""
    from workbench.debates.speaking import speak

    turn = speak(
        debate, text, author=author, seat=seat, cite=cite or (), by_model=by_model, resolve=resolve, study=study
    )
    show(turn, as_json)


@debates.command("close")
def give_verdict(
    debate: DebateId,
    verdict: Annotated[str, typer.Option(help="The claim is upheld, refuted, corrected or unresolved.")],
    author: Author,
    text: Text,
    reanalysis: Annotated[str | None, typer.Option(help="For corrected: the reanalysis, by folder or id.")] = None,
    cite: Cite = None,
    resolve: Resolve = False,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Close a debate, as its Synthesizer."""
    from workbench.debates.speaking import close

    closed = close(
        debate, verdict, text, author=author, reanalysis=reanalysis, cite=cite or (), resolve=resolve, study=study
    )
    show(closed, as_json)
