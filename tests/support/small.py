"""One-line graphs and passes, for tests of the managers themselves."""

import networkx

import looppm


def graph_of(edges):
    """A graph with one-letter blocks: "ea aa ax" is e -> a, a -> a and a -> x, entered at e."""
    return networkx.DiGraph(edges.split(), entry=edges[0], name="f")


def two_deep():
    """The loop `o` around the loop `i`, in canonical form."""
    return graph_of("eo op pi ii il lo lx")


def keeping_all(decorator, name, action):
    """A pass that calls `action` with its arguments and preserves everything."""

    def run(*arguments):
        action(*arguments)
        return looppm.PreservedAnalyses.all()

    return decorator(name)(run)


def visits(log):
    """A loop pass called `log` that appends each loop's name to `log`."""
    return keeping_all(looppm.loop_pass, "log", lambda loop, *_: log.append(loop.name))


def once(name, where, action):
    """A loop pass that calls `action(loop, standard, updater)` on its first visit to `where`."""
    pending = [where]

    def run(loop, analyses, standard, updater):
        if loop.name not in pending:
            return looppm.PreservedAnalyses.all()
        pending.clear()
        action(loop, standard, updater)
        return looppm.PreservedAnalyses.loop_standard()

    return looppm.loop_pass(name)(run)
