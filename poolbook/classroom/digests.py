"""Short hashes of text and of syntax trees, which are the same in every Python version."""

import ast
import hashlib

# The length of a digest, in hexadecimal digits.
DIGEST_LENGTH = 16


def compute_text_digest(text: str) -> str:
    """Return the digest of `text`, which may contain unpaired surrogates."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:DIGEST_LENGTH]


def compute_syntax_digest(node: ast.AST) -> str:
    """Return a digest of `node` that ignores formatting and comments."""
    return compute_text_digest(_serialize_syntax(node))


def _serialize_syntax(value: object) -> str:
    """Serialize a node, a list or a field's value.

    The output of `ast.dump` and `ast.unparse` varies between Python versions. A field that a
    version adds is empty or 0 in older syntax, so such fields are omitted.
    """
    match value:
        case ast.Constant():
            return ascii(value.value)
        case ast.AST():
            fields = [
                f"{name}={_serialize_syntax(field)}"
                for name, field in ast.iter_fields(value)
                if field
            ]
            return f"{type(value).__name__}({','.join(fields)})"
        case list():
            return f"[{','.join(map(_serialize_syntax, value))}]"
        case _:
            return ascii(value)
