"""One-to-one pairings of the greatest total weight, on sparse positive weights.

SciPy is imported only when a choice is left to make: importing it takes longer than scoring most files.
"""

from collections import defaultdict
from collections.abc import Iterator

Edge = tuple[int, int, float]  # row, column, weight

_ROUNDING = 1e-9
_WEIGHT_STEP = 2.0**-20  # the sparse solver bids in steps of the gaps between weights, so none may be a rounding error
_DENSE_CELLS = 250_000  # above this, the sparse solver is the quicker
WHOLE_MATRIX_CELLS = 16_000_000  # 128 MB


def best_pairing(edges: list[Edge]) -> list[Edge]:
    certain, contested = _take_certain(edges)
    return certain + [edge for group in _components(contested) for edge in _solve_component(group)]


def best_pairing_with_official_ties(edges: list[Edge], rows: int, columns: int) -> list[Edge]:
    """Among equally good pairings, the one that corefud-scorer takes.

    Its choice is whatever SciPy returns for the whole matrix, and depends even on rows with no weight in them.
    So that matrix is built, as long as it stays small enough to keep time and memory bounded.
    """
    if rows * columns > WHOLE_MATRIX_CELLS:
        return best_pairing(edges)
    certain, contested = _take_certain(edges)
    return _solve_dense(edges, rows, columns) if contested else certain


def _take_certain(edges: list[Edge]) -> tuple[list[Edge], list[Edge]]:
    """The edges found to be in every best pairing, and those that still compete.

    An edge is certain if it outweighs its best rival in its row and its best rival in its column together.
    """
    certain: list[Edge] = []
    while edges:
        row_rivals, column_rivals = _second_best(edges, 0), _second_best(edges, 1)
        taken = [edge for edge in edges if edge[2] > row_rivals[edge[0]] + column_rivals[edge[1]] + _ROUNDING]
        rows, columns = {edge[0] for edge in taken}, {edge[1] for edge in taken}
        before = len(edges)
        edges = [edge for edge in edges if edge[0] not in rows and edge[1] not in columns]
        certain += taken
        if len(edges) > 0.8 * before:  # going on only while rounds shrink the rest keeps the total work linear
            break
    return certain, edges


def _second_best(edges: list[Edge], axis: int) -> list[float]:
    lines = [edge[1] if axis else edge[0] for edge in edges]
    best = [0.0] * (max(lines) + 1)
    second = best.copy()
    for line, (_, _, weight) in zip(lines, edges, strict=True):
        if weight > best[line]:
            best[line], second[line] = weight, best[line]
        elif weight > second[line]:
            second[line] = weight
    return second


def _components(edges: list[Edge]) -> Iterator[list[Edge]]:
    by_row: dict[int, list[Edge]] = defaultdict(list)
    rows_by_column: dict[int, list[int]] = defaultdict(list)
    for edge in edges:
        by_row[edge[0]].append(edge)
        rows_by_column[edge[1]].append(edge[0])
    while by_row:
        _, component = by_row.popitem()
        for _, column, _ in component:  # grows as it is walked
            for row in rows_by_column.pop(column, ()):
                component.extend(by_row.pop(row, ()))
        yield component


def _solve_component(edges: list[Edge]) -> list[Edge]:
    rows, columns = sorted({edge[0] for edge in edges}), sorted({edge[1] for edge in edges})
    row_index = {row: index for index, row in enumerate(rows)}
    column_index = {column: index for index, column in enumerate(columns)}
    packed = [(row_index[row], column_index[column], weight) for row, column, weight in edges]
    solve = _solve_dense if len(rows) * len(columns) <= _DENSE_CELLS else _solve_sparse
    return [(rows[row], columns[column], weight) for row, column, weight in solve(packed, len(rows), len(columns))]


def _solve_dense(edges: list[Edge], rows: int, columns: int) -> list[Edge]:
    import numpy as np
    from scipy.optimize import linear_sum_assignment

    costs = np.zeros((rows, columns))
    for row, column, weight in edges:
        costs[row, column] = -weight
    chosen_rows, chosen_columns = linear_sum_assignment(costs)
    return _chosen(edges, chosen_rows.tolist(), chosen_columns.tolist())


def _solve_sparse(edges: list[Edge], rows: int, columns: int) -> list[Edge]:
    import numpy as np
    from scipy.sparse import bmat, csr_matrix, identity
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    # The solver pairs everything, takes no zero weight, and is quadratic unless the matrix is square. So each row
    # and column gets a spare partner, spares pair up wherever their owners can, and every weight goes up by 1.
    edge_rows, edge_columns, weights = zip(*edges, strict=True)
    raised = np.round(np.array(weights) / _WEIGHT_STEP) * _WEIGHT_STEP + 1
    real = csr_matrix((raised, (edge_rows, edge_columns)), shape=(rows, columns))
    matrix = bmat([[real, identity(rows)], [identity(columns), real.T.sign()]], format="csr")
    chosen_rows, chosen_columns = min_weight_full_bipartite_matching(matrix, maximize=True)
    return _chosen(edges, chosen_rows.tolist(), chosen_columns.tolist())


def _chosen(edges: list[Edge], rows: list[int], columns: list[int]) -> list[Edge]:
    column_of = dict(zip(rows, columns, strict=True))
    return [edge for edge in edges if column_of.get(edge[0]) == edge[1]]
