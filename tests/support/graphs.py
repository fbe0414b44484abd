"""Random control-flow graphs, and slow but obviously right analyses of them."""

import networkx


def random_graph(random, size=None):
    """Any graph at all: irreducible cycles, unreachable blocks and loops at the entry occur."""
    size = size or random.randint(1, 14)
    graph = networkx.DiGraph(entry=0)
    graph.add_nodes_from(range(size))
    for block in range(size):
        if block + 1 < size and random.random() < 0.85:
            graph.add_edge(block, block + 1)
        for _ in range(random.choice([0, 0, 1, 1, 2])):
            graph.add_edge(block, random.randrange(size))
    return graph


def edit_randomly(random, graph):
    """Add and remove some edges and blocks, and return the blocks whose successors changed."""
    edited = []
    for _ in range(random.randint(1, 3)):
        source, target = random.choices(list(graph), k=2)
        successors = list(graph.successors(source))
        edited.append(source)
        if successors and random.random() < 0.55:
            graph.remove_edge(source, random.choice(successors))
        if random.random() < 0.3:
            new = f"new{len(graph)}"
            graph.add_edges_from([(source, new), (new, target)])
        elif random.random() < 0.6:
            graph.add_edge(source, target)
    return edited


def reachable(graph, without=None):
    entry = graph.graph["entry"]
    if entry == without:
        return set()
    view = networkx.restricted_view(graph, [] if without is None else [without], [])
    return {entry} | networkx.descendants(view, entry)


def textbook_dominated(graph):
    """For each block, those it dominates: the ones that are cut off without it."""
    blocks = reachable(graph)
    return {block: blocks - reachable(graph, without=block) for block in blocks}


def textbook_loops(graph):
    """For each header, the blocks that reach one of its back edges without passing it."""
    dominated = textbook_dominated(graph)
    loops = {}
    for header in dominated:
        rest = graph.subgraph(set(dominated) - {header})
        for latch in dominated[header].intersection(graph.predecessors(header)):
            body = set() if latch == header else {latch} | networkx.ancestors(rest, latch)
            loops.setdefault(header, {header}).update(body)
    return loops
