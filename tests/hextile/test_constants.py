import ast
from collections import defaultdict
from pathlib import Path

import hextile


def test_private_copies_of_a_constant_agree():
    """Modules copy constants to save heap, so one name must have one value throughout."""
    values = defaultdict(set)
    for path in Path(hextile.__file__).parent.rglob("*.py"):
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.Assign) and ast.unparse(node.value).startswith("const("):
                values[ast.unparse(node.targets[0])].add(ast.unparse(node.value))
    assert len(values) > 50
    assert {name: found for name, found in values.items() if len(found) > 1} == {}
