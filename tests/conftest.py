def pytest_terminal_summary(terminalreporter):
    """A missing browser must not pass for a tested page."""
    skipped = [report for report in terminalreporter.stats.get("skipped", []) if "browser/" in report.nodeid]
    if skipped:
        reasons = sorted({report.longrepr[2].removeprefix("Skipped: ") for report in skipped})
        message = f"{len(skipped)} browser tests were NOT run: {'; '.join(reasons)}."
        terminalreporter.write_line(message, yellow=True, bold=True)
