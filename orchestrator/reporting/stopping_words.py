"""An adaptive sweep's findings in words, the same in the terminal, the report and the web app."""

from orchestrator.stats.stopping.until import REASONS
from orchestrator.store.findings import Finding, Until
from orchestrator.units import counted, dollars

_UNKNOWN = "-"
_MOST_SHOWN = 3  # horizons, in a line of progress
_WHOLE_STEPS_FROM = 20


def rule_words(until: Until) -> str:
    return f"`until: {{{until.rule}: {until.target:g}}}`"


def finding_rows(until: Until) -> list[dict[str, str]]:
    """The findings as a table, without the columns that are empty or the same throughout."""
    rows = [
        {
            "data set": finding.dataset,
            "strategy": finding.strategy,
            "model": finding.model,
            "k": _UNKNOWN if finding.k is None else str(finding.k),
            "against": finding.versus or _UNKNOWN,
            until.wording.figure: _figure(until, finding.estimate),
            "interval": _interval(until, finding),
            "calls": f"{finding.calls:,}",
            "stopped": REASONS.get(finding.stopped or "", "not yet"),
        }
        for finding in until.findings
    ]
    idle = [name for name in ("data set", "strategy") if len({row[name] for row in rows}) == 1]
    idle += [name for name in ("k", "against") if all(row[name] == _UNKNOWN for row in rows)]
    return [{name: text for name, text in row.items() if name not in idle} for row in rows]


def progress_words(until: Until) -> str:
    """The findings so far, short enough for a progress bar."""
    findings = until.findings
    if len(findings) == 1 and findings[0].round:
        return f"{until.wording.figure} so far: {_range(until, findings[0])}"
    if until.finds_horizons and len({finding.model for finding in findings}) == len(findings) <= _MOST_SHOWN:
        return "horizons so far: " + "; ".join(f"{finding.model} {_range(until, finding)}" for finding in findings)
    return f"{sum(bool(finding.stopped) for finding in findings):,} of {len(findings):,} stopped"


def rest_words(until: Until) -> str | None:
    if not until.likely_calls_left:
        return None
    calls = f"about {counted(until.likely_calls_left, 'call')}"
    if until.likely_usd_left:
        return f"{calls} and {dollars(until.likely_usd_left)} to go"
    return f"{calls} to go"


def summary(until: Until, *, is_over: bool) -> list[str]:
    if is_over and until.finds_horizons:  # its ceiling is a cap, and no design that anyone would have run
        lines = [f"{rule_words(until)} took {until.asked:,} jobs."]
    elif is_over:
        saved = until.ceiling - until.asked
        lines = [f"{rule_words(until)} took {until.asked:,} jobs, and saved {saved:,} of {until.ceiling:,}."]
    else:
        lines = [f"{rule_words(until)} has asked {until.asked:,} jobs so far, of at most {until.ceiling:,}."]
        if rest := rest_words(until):
            lines.append(f"It has {rest}.")
    if is_over and until.uncounted:
        lines.append(f"{until.uncounted:,} replies lie past the stopping point. They are kept, and not counted.")
    return lines


def _figure(until: Until, value: float | None) -> str:
    if value is None:
        return _UNKNOWN
    if until.wording.unit == "points":
        return f"{100 * value:+.1f}"
    if until.wording.unit == "share":
        return f"{value:.1%}"
    return f"{value:,.0f}" if value >= _WHOLE_STEPS_FROM else f"{round(value, 1):g}"


def _range(until: Until, finding: Finding) -> str:
    low, high = _figure(until, finding.ci_low), _figure(until, finding.ci_high)
    if finding.ci_low is None:
        return "not known" if finding.ci_high is None else f"at most {high}"
    return f"at least {low}" if finding.ci_high is None else f"between {low} and {high}"


def _interval(until: Until, finding: Finding) -> str:
    low, high = _figure(until, finding.ci_low), _figure(until, finding.ci_high)
    if finding.ci_low is None:
        return _UNKNOWN if finding.ci_high is None else f"up to {high}"
    return f"from {low}" if finding.ci_high is None else f"{low} to {high}"
