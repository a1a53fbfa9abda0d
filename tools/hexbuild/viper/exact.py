"""Rewrites a viper function as plain Python that computes what a 32-bit board does.

Viper's types are simple: a local has the type of the first value that it is given. The usual case
of each operation is written in place, so that it neither calls nor allocates. The rest goes to
`pointers`.

As on a board, `ptr8` and `ptr16` read unsigned, a pointer of another width than its buffer's items
sees little-endian bytes, and arguments take neither keywords nor defaults. The tests compare this
with real viper on the unix port. That has 64-bit words, so wrapping is held to known results.
"""

import ast
from collections.abc import Collection

from hexbuild.viper.decorators import POINTER_BYTES

_INTEGERS = ("int", "uint")
_SMALL = (1 << 30) - 1
_MAY_OVERFLOW = (ast.Add, ast.Sub, ast.Mult, ast.LShift)


def rewrite(function: ast.FunctionDef, constants: Collection[str]) -> None:
    """Change a function in place. `constants` are the module's names that `const` defines."""
    body = _Body(constants)
    prologue = []
    for argument in function.args.args:
        name, kind = argument.arg, ast.unparse(argument.annotation or ast.Name("object"))
        # Viper takes no keywords and ignores defaults, so the same calls fail here.
        argument.arg, argument.annotation = f"_viper_{name}_", None
        prologue += body.bind(name, body.cast(kind, argument.arg, "object"), kind, function.lineno)
    function.args.defaults, function.returns = [], None
    body.generic_visit(block := ast.Module(function.body, []))
    function.body = prologue + block.body


class _Body(ast.NodeTransformer):
    """Each visit returns the new node, and notes the type of its value."""

    def __init__(self, constants: Collection[str]) -> None:
        self._constants = constants
        self._locals: dict[str, str] = {}
        self._types: dict[ast.AST, str] = {}

    def bind(self, name: str, value: str, kind: str, line: int) -> list[ast.stmt]:
        text = f"{name} = {value}"
        if width := POINTER_BYTES.get(self._locals.setdefault(name, kind)):
            text += f"; _viper_{name}_fits = _viper_fits({name}, {width})"
        return _statements(text, line)

    def cast(self, kind: str, value: str, old: str) -> str:
        if kind in POINTER_BYTES:
            return f"_viper_cast({value}, {POINTER_BYTES[kind]})"
        if kind in _INTEGERS and old in POINTER_BYTES:
            return f"_viper_address({value})"
        if kind in _INTEGERS:
            # The `|` refuses what is no integer, and the `+` makes a number of a bool.
            return _wrapped(f"+({value} | 0)", kind)
        return f"bool({value})" if kind == "bool" else value

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        rewrite(node, self._constants)
        self._locals.setdefault(node.name, "object")
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if type(node.value) is int:
            self._types[node] = "literal"
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        outer = "literal" if node.id in self._constants else "object"
        self._types[node] = self._locals.get(node.id, outer)
        return node

    def visit_Global(self, node: ast.Global) -> ast.AST:
        self._locals |= dict.fromkeys(node.names, "object")
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Name(kind), [value]) if kind in (*_INTEGERS, *POINTER_BYTES):
                return self._typed(self.cast(kind, *self._lower(value)), kind)
        return self.generic_visit(node)

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        self.generic_visit(node)
        self._types[node] = self._type_of(node.orelse)
        return node

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.AST:
        node.value = self.visit(node.value)
        self._types[node] = self._locals.setdefault(node.target.id, self._type_of(node.value))
        return node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        kind = self._types.get(node.operand, "object")
        if isinstance(node.op, ast.Not):
            return node
        text = ast.unparse(node)
        return self._typed(_wrapped(text, kind) if kind in _INTEGERS else text, kind)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        kind, other = self._type_of(node.left), self._type_of(node.right)
        if self._types.get(node.left) == self._types.get(node.right) == "literal":
            # The compiler folds these, at any size.
            self._types[node] = "literal"
        elif kind in _INTEGERS and other in _INTEGERS:
            if isinstance(node.op, _MAY_OVERFLOW) or kind != other:
                return self._typed(_wrapped(ast.unparse(node), kind), kind)
            self._types[node] = kind
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        width = POINTER_BYTES.get(self._type_of(node.value))
        if not width or not isinstance(node.ctx, ast.Load):
            return node
        pointer, index = ast.unparse(node.value), _index(node.slice)
        item = f"_viper_load({pointer}, {width}, {index})"
        if isinstance(node.value, ast.Name):
            item = f"{pointer}[{index}] if _viper_{pointer}_fits else {item}"
        return self._typed(_truncated(f"({item})", width), "int")

    def visit_For(self, node: ast.For) -> ast.AST:
        match node:
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), [first, *_])):
                kind = self._lower(_expression(ast.unparse(first)))[1]
                counts_from_zero = len(node.iter.args) == 1  # type: ignore[attr-defined]
                self._locals.setdefault(name, "int" if counts_from_zero else kind)
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | list[ast.stmt]:
        return self._assign([node.target], node.value, node.lineno) if node.value else node

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        return self._assign(node.targets, node.value, node.lineno)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST | list[ast.stmt]:
        target, steps = node.target, []
        if isinstance(target, ast.Subscript):
            if self._lower(_expression(ast.unparse(target.value)))[1] not in POINTER_BYTES:
                return self.generic_visit(node)
            steps = _statements(f"_viper_at = {self._lower(target.slice)[0]}", node.lineno)
            target.slice = ast.Name("_viper_at", ast.Load())
        elif self._locals.get(ast.unparse(target)) not in _INTEGERS:
            return self.generic_visit(node)
        value = ast.BinOp(_expression(ast.unparse(target)), node.op, node.value)
        return steps + self._assign([target], value, node.lineno)

    def _assign(self, targets: list[ast.expr], value: ast.expr, line: int) -> list[ast.stmt]:
        match targets, value:
            case [ast.Tuple(places)], ast.Tuple(values) if len(places) == len(values):
                sources = [[place] for place in places]
            case [target], _:
                return self._store(target, *self._lower(value), line)
            case _:
                sources, values = [targets], [value]
        # Every value is worked out before any is stored.
        lowered = [self._lower(each) for each in values]
        steps = []
        for number, (text, _) in enumerate(lowered):
            steps += _statements(f"_viper_{number} = {text}", line)
        for number, (_, kind) in enumerate(lowered):
            for target in sources[number]:
                steps += self._store(target, f"_viper_{number}", kind, line)
        return steps

    def _store(self, target: ast.expr, value: str, kind: str, line: int) -> list[ast.stmt]:
        if isinstance(target, ast.Name):
            return self.bind(target.id, value, kind, line)
        target = self.visit(target)
        if isinstance(target, ast.Subscript) and (
            width := POINTER_BYTES.get(self._type_of(target.value))
        ):
            pointer, index = ast.unparse(target.value), _index(target.slice)
            value = _truncated(value, width)
            if isinstance(target.value, ast.Name) and not _calls_out(target.slice):
                place = (
                    f"{pointer} if _viper_{pointer}_fits else _viper_bytewise({pointer}, {width})"
                )
                return _statements(f"({place})[{index}] = {value}", line)
            return _statements(f"_viper_store({value}, {pointer}, {width}, {index})", line)
        return _statements(f"{ast.unparse(target)} = {value}", line)

    def _lower(self, node: ast.expr) -> tuple[str, str]:
        lowered = self.visit(node)
        return f"({ast.unparse(lowered)})", self._type_of(lowered)

    def _type_of(self, node: ast.AST) -> str:
        kind = self._types.get(node, "object")
        return "int" if kind == "literal" else kind

    def _typed(self, text: str, kind: str) -> ast.expr:
        node = _expression(text)
        self._types[node] = kind
        return node


def _wrapped(value: str, kind: str) -> str:
    least, rest = (0, "_viper & 0xFFFFFFFF") if kind == "uint" else (-_SMALL, "_viper_wrap(_viper)")
    return f"(_viper if {least} <= (_viper := {value}) <= {_SMALL} else {rest})"


def _truncated(value: str, width: int) -> str:
    return _wrapped(value, "int") if width == 4 else f"{value} & {256**width - 1}"


def _index(node: ast.expr) -> str:
    """A negative index lies outside the buffer, so it must not count from the end."""
    return f"({ast.unparse(node)}) & {_SMALL >> 2}"


def _calls_out(node: ast.expr) -> bool:
    calls = (each for each in ast.walk(node) if isinstance(each, ast.Call))
    return any(not ast.unparse(call.func).startswith("_viper_") for call in calls)


def _expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _statements(text: str, line: int) -> list[ast.stmt]:
    return ast.increment_lineno(ast.parse(text), line - 1).body
