"""`pytest --last-skipped` runs only what the last run skipped, as for want of an extra."""

KEY = "lear/skipped"


def pytest_addoption(parser):
    parser.addoption("--last-skipped", action="store_true", help="run what the last run skipped")


def pytest_collection_modifyitems(config, items):
    if config.getoption("last_skipped"):
        skipped = set(config.cache.get(KEY, []))  # tests, and whole files
        wanted = [item for item in items if skipped & {node.nodeid for node in item.listchain()}]
        config.hook.pytest_deselected(items=[item for item in items if item not in wanted])
        items[:] = wanted


def pytest_terminal_summary(terminalreporter, config):
    if hasattr(config, "cache"):
        config.cache.set(KEY, [each.nodeid for each in terminalreporter.stats.get("skipped", [])])
