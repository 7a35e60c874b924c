"""Small models with control flow. `measured_flow.json` has what the real provider did."""

import re

from measured_models import text

FIXED, BATCH = "float[4,8] x", "float[n,8] x"
NUMBERS = {
    "float": {"f0": 0, "f1": 1, "f2": 2, "f50": 50},
    "int64": {"i0": 0, "i1": 1, "i2": 2, "i3": 3, "most": 2**63 - 1},
    "int64[1]": {"v0": 0, "v1": 1, "v2": 2, "end": 99},
    "int64[2]": {"ones": "1,1", "wide": "2,16", "tall": "16,2"},
    "float[4]": {"up": "1,1,2,2"},
    "bool": {"yes": 1},
}
BY_DATA = "m = ReduceSum<keepdims=0>(x); c = Greater(m, f0)"
BY_SIZE = "s = Shape(x); m = Gather(s, i0); c = Equal(m, i1)"
ROWS = "s = Shape(x); rows = Gather(s, i0)"
DATA_COUNT = "m = ReduceMax<keepdims=0>(x); h = Abs(m); g = Add(h, f2); count = Cast<to=7>(g)"


def own(body, tag=""):
    """Gives a graph its own Constant node for each of NUMBERS that it names, as exporters do."""
    for kind, values in NUMBERS.items():
        for name, value in values.items():
            if re.search(rf"\b{name}\b", body):
                body = re.sub(rf"\b{name}\b", f"{name}_{tag}", body)
                body = f"{name}_{tag} = Constant<value = {kind} {{{value}}}>(); {body}"
    return body


def flow(body, inputs=FIXED, outputs="float[] y", weights=""):
    return text(own(body), inputs, outputs, weights)


def choice(then, otherwise, result="b", condition="c", kind="float", names="pq"):
    """An If whose branches make `p` and `q`."""
    p, q = names
    return (
        f"{result} = If({condition}) <then_branch = t{p} () => ({kind}[] {p}) {{{own(then, p)}}},"
        f" else_branch = e{q} () => ({kind}[] {q}) {{{own(otherwise, q * 2)}}}>"
    )


def either(then, otherwise="q = Neg(a)", by=BY_DATA, after="y = Sigmoid(b)", kind="float", **more):
    return flow(f"a = Tanh(x); {by}; {choice(then, otherwise, kind=kind)}; {after}", **more)


def inner_loop(start, result, count="i2"):
    return (
        f"{result} = Loop({count}, yes, {start}) <body = m (int64 j, bool go, float[4,8] u) =>"
        " (bool again, float[] v) {again = Identity(go); v = Sin(u)}>"
    )


def repeated(
    step,
    before="",
    after="y = Sigmoid(b)",
    inputs=FIXED,
    weights="",
    count="i3",
    go="yes",
    start="a",
    stop="d = Identity(c)",
    carried=None,
    each="",
):
    """A Loop that carries `p` to `q`, and whose result is `b`. It gathers `each` into `z`."""
    carried = carried or inputs.partition(" ")[0]
    outputs = f"bool d, {carried.partition('[')[0]}[] q" + (f", float[] {each}" if each else "")
    loop = (
        f"b{', z' * bool(each)} = Loop({count}, {go}, {start}) <body = l (int64 i, bool c,"
        f" {carried} p) => ({outputs}) {{{own(f'{stop}; {step}', 'l')}}}>"
    )
    body = "; ".join(filter(None, ("a = Tanh(x)", before, loop, after)))
    return flow(body, inputs, weights=weights)


def scanned(step, inputs=FIXED, attributes=""):
    return flow(
        f"a = Tanh(x); e = Gather(a, i0); b, z = Scan(e, a) <num_scan_inputs = 1{attributes},"
        f" body = l (float[] p, float[] r) => (float[] q, float[] o) {{{step}}}>; y = Sigmoid(z)",
        inputs,
    )


SUM_OF_ROWS = "q = ReduceSum(a, v0)"
UNTIL_LARGE = "t = ReduceSum<keepdims=0>(q); d = Less(t, f50)"
GROW = "u = Abs(p); q = Add(u, f1)"
GATHERED = {"each": "o", "after": "y = Sigmoid(z)"}
AT_ROUND = "j = Unsqueeze(i, v0); k = Add(j, v1)"
ADD_ALL = "w = ReduceSum<keepdims=0>(r); q = Add(p, w)"

FLOW_MODELS = {
    "if_by_size": either("p = Abs(a)", by=BY_SIZE, inputs=BATCH),
    "if_by_input": either("p = Abs(a)", by="c = Not(flag)", inputs=f"{FIXED}, bool flag"),
    "if_vector_condition": either(
        "p = Abs(a)", by="c = Not(flag)", inputs=f"{FIXED}, bool[1] flag"
    ),
    "if_batch": either("p = Abs(a)", inputs=BATCH),
    "if_ranks": either("p = ReduceSum<keepdims=0>(a, v0)"),
    "if_ranks_batch": either("p = ReduceSum<keepdims=0>(a, v0)", inputs=BATCH),
    "if_squeeze": either("p = Squeeze(a, v0)", by=BY_SIZE, inputs=BATCH),
    "if_squeeze_reduced": either(
        "p = Squeeze(a, v0)", by=BY_SIZE, inputs=BATCH, after="y = ReduceSum<keepdims=0>(b)"
    ),
    "if_squeeze_last": either(
        "p = Squeeze(a, v0)", by=BY_SIZE, inputs=BATCH, after="y = Identity(b)"
    ),
    "if_squeeze_fixed_axis": either(
        "p = Squeeze(a, v1)",
        by="s = Shape(x); m = Gather(s, i1); c = Equal(m, i1)",
        inputs="float[n,1] x",
    ),
    "if_sizes": either("p = Concat<axis=1>(a, a)"),
    "if_sizes_batch": either("p = Concat<axis=1>(a, a)", inputs=BATCH),
    "if_sizes_by_size": either("p = Concat<axis=1>(a, a)", by=BY_SIZE, inputs=BATCH),
    "if_size_one": either("p = ReduceSum(a, v0)"),
    "if_size_one_or_batch": either("p = ReduceSum(a, v0)", inputs=BATCH),
    "if_batch_or_one": either("p = Abs(a)", SUM_OF_ROWS, inputs=BATCH),
    "if_batch_doubled": either("p = Concat<axis=0>(a, a)", inputs=BATCH),
    "if_batch_doubled_by_size": either("p = Concat<axis=0>(a, a)", by=BY_SIZE, inputs=BATCH),
    "if_batch_sliced": either("p = Slice(a, v0, v2, v0)", inputs=BATCH),
    "if_batch_sliced_by_size": either("p = Slice(a, v0, v2, v0)", by=BY_SIZE, inputs=BATCH),
    "if_both_doubled": either("p = Concat<axis=0>(a, a)", "q = Concat<axis=0>(x, a)", inputs=BATCH),
    "if_transposed": either("p = Transpose(a)", inputs="float[n,m] x"),
    "if_reshaped_back": either(
        "s = Shape(a); f = Flatten<axis=0>(a); p = Reshape(f, s)", inputs=BATCH
    ),
    "if_passes_on": either("p = Identity(a)"),
    "if_both_pass_on": either("p = Identity(a)", "q = Identity(x)"),
    "if_constants": either(
        "p = Constant<value = float[1] {1}>()",
        "q = Constant<value = float[1] {2}>()",
        after="y = Mul(a, b)",
    ),
    "if_one_constant": either("p = Identity(W)", inputs=f"{FIXED}, float[4,8] W"),
    "if_zeros": either("s = Shape(a); p = ConstantOfShape(s)", inputs=BATCH),
    "if_matmul": either("p = MatMul(a, W)", inputs=f"{BATCH}, float[8,8] W"),
    "if_convolution": either(
        "p = Conv<kernel_shape=[3,3], pads=[1,1,1,1]>(a, W)",
        inputs="float[1,3,16,16] x, float[3,3,3,3] W",
    ),
    "if_pool": either(
        "p = MaxPool<kernel_shape=[3,3], pads=[1,1,1,1]>(a)", inputs="float[1,3,16,16] x"
    ),
    "if_resize": either(
        'r = Resize(a, "", up); p = AveragePool<kernel_shape=[2,2], strides=[2,2]>(r)',
        inputs="float[1,3,16,16] x",
    ),
    "if_top_k": either("p, j = TopK(a, v2)", "q = Slice(a, v0, v2, v1)"),
    "if_softmax": either("p = Softmax(a)"),
    "if_cumulative_sum": either("p = CumSum(a, i1)"),
    "if_instance_norm": either(
        "p = InstanceNormalization(a, W, W)", inputs="float[1,3,16,16] x, float[3] W"
    ),
    "if_lstm": either(
        "r = LSTM<hidden_size=8>(a, W, W); p = Squeeze(r, v1)",
        inputs="float[5,2,8] x, float[1,32,8] W",
    ),
    "if_whole_numbers": either(
        "p = Cast<to=7>(a)", "q = Cast<to=7>(x)", kind="int64", after="y = Cast<to=1>(b)"
    ),
    "if_truths": either(
        "p = Less(a, f0)", "q = Greater(a, f0)", kind="bool", after="y = Where(b, a, x)"
    ),
    "if_gives_a_shape": either(
        "p = Identity(wide)",
        "q = Identity(tall)",
        kind="int64",
        after="y = Reshape(a, b)",
    ),
    "if_gives_a_shape_by_size": either(
        "p = Add(v1, v1)",
        "q = Gather(s, v0)",
        by=BY_SIZE,
        kind="int64",
        after="y = Slice(a, v0, b, v1)",
        inputs=BATCH,
    ),
    "if_nested": either(
        f"e = Less(m, f50); {choice('u = Abs(a)', 'v = Exp(a)', 'p', 'e', names='uv')}"
    ),
    "if_nested_ranks": either(
        "e = Less(m, f50);"
        f"{choice('u = Abs(a)', 'v = Unsqueeze(a, v0)', 'r', 'e', names='uv')}; p = Abs(r)"
    ),
    "if_twice": either("p = Abs(a)", after=choice("u = Sin(b)", "v = Cos(b)", "y", names="uv")),
    "if_first": flow(f"{choice('p = Abs(x)', 'q = Neg(x)', 'y')}", f"{FIXED}, bool c"),
    "if_same_names": flow(
        f"a = Tanh(x); {BY_DATA}; {choice('p = Abs(a)', 'p = Neg(a)', 'y', names='pp')}"
    ),
    "if_outside_in_branch": either("r = Abs(a); h = Hardmax(r); p = Neg(h)"),
    "if_outside_in_branch_batch": either("r = Abs(a); h = Hardmax(r); p = Neg(h)", inputs=BATCH),
    "if_nonzero": either("j = NonZero(a); f = Cast<to=1>(j); t = ReduceSum(f); p = Add(a, t)"),
    "if_after_outside": either("p = Abs(h)", by=f"h = Hardmax(a); {BY_DATA}"),
    "if_before_outside": either("p = Abs(a)", after="h = Hardmax(b); y = Neg(h)"),
    "if_holds_loop": either(inner_loop("a", "p")),
    "loop_batch": repeated("q = Sin(p)", inputs=BATCH),
    "loop_no_condition": repeated("q = Sin(p)", go='""'),
    "loop_no_condition_but_stops": repeated(UNTIL_LARGE, stop=GROW, go='""'),
    "loop_over_rows": repeated("r = Gather(a, i); q = Add(p, r)", ROWS, count="rows", inputs=BATCH),
    "loop_over_fixed_rows": repeated("r = Gather(a, i); q = Add(p, r)"),
    "loop_count_from_input": repeated("q = Sin(p)", count="count", inputs=f"{FIXED}, int64 count"),
    "loop_count_from_data": repeated("q = Sin(p)", DATA_COUNT, count="count"),
    "loop_while": repeated(UNTIL_LARGE, stop=GROW, count='""'),
    "loop_while_most": repeated(UNTIL_LARGE, stop=GROW, count="most"),
    "loop_while_batch": repeated(UNTIL_LARGE, stop=GROW, count="most", inputs=BATCH),
    "loop_while_and_count": repeated(UNTIL_LARGE, stop=GROW),
    "loop_while_reads_round": repeated(
        UNTIL_LARGE, stop="f = Cast<to=1>(i); u = Abs(p); q = Add(u, f)", count="most"
    ),
    "loop_while_gathers": repeated(
        f"{UNTIL_LARGE}; o = Neg(q)", stop=GROW, count="most", **GATHERED
    ),
    "loop_stops_early_gathers": repeated(f"{UNTIL_LARGE}; o = Neg(q)", stop=GROW, **GATHERED),
    "loop_reads_round": repeated("f = Cast<to=1>(i); q = Add(p, f)"),
    "loop_gathers": repeated("q = Sin(p); o = Neg(q)", **GATHERED),
    "loop_gathers_no_condition": repeated("q = Sin(p); o = Neg(q)", go='""', **GATHERED),
    "loop_gathers_batch": repeated("q = Sin(p); o = Neg(q)", inputs=BATCH, **GATHERED),
    "loop_gathers_rows": repeated("q = Sin(p); o = Gather(q, i)", **GATHERED),
    "loop_gathers_by_size": repeated(
        "q = Sin(p); o = Neg(q)", ROWS, count="rows", inputs=BATCH, **GATHERED
    ),
    "loop_gathers_by_input": repeated(
        "q = Sin(p); o = Neg(q)", count="count", inputs=f"{FIXED}, int64 count", **GATHERED
    ),
    "loop_gathers_by_data": repeated(
        "q = Sin(p); o = Neg(q)", DATA_COUNT, count="count", **GATHERED
    ),
    "loop_grows": repeated("q = Concat<axis=0>(p, a)", carried="float[k,8]"),
    "loop_grows_batch": repeated("q = Concat<axis=0>(p, a)", carried="float[k,8]", inputs=BATCH),
    "loop_grows_beside_batch": repeated(
        "q = Concat<axis=1>(p, a)", carried="float[n,k]", inputs=BATCH
    ),
    "loop_shrinks": repeated("q = Slice(p, v1, end, v1)", carried="float[4,k]"),
    "loop_changes_rank": repeated("q = Unsqueeze(p, v0)", carried="float[]"),
    "loop_starts_as_scalar": repeated("q = Add(p, a)", start="f0", carried="float[]"),
    "loop_starts_as_one_row": repeated(
        "q = Add(p, a)", "e = ReduceSum(a, v0)", start="e", carried="float[k,8]"
    ),
    "loop_starts_as_one_row_batch": repeated(
        "q = Add(p, a)", "e = ReduceSum(a, v0)", start="e", carried="float[k,8]", inputs=BATCH
    ),
    "loop_starts_as_zeros": repeated(
        "q = Add(p, a)", "s = Shape(a); e = ConstantOfShape(s)", start="e", inputs=BATCH
    ),
    "loop_starts_as_weights": repeated("q = Add(p, a)", start="W", inputs=f"{FIXED}, float[4,8] W"),
    "loop_slices_by_round": repeated(f"{AT_ROUND}; r = Slice(a, j, k, v0); {ADD_ALL}"),
    "loop_slices_up_to_round": repeated(f"{AT_ROUND}; r = Slice(a, v0, k, v0); {ADD_ALL}"),
    "loop_slices_by_offsets": repeated(
        "h = Gather(offsets, i); j = Unsqueeze(h, v0); k = Add(j, v1);"
        f"r = Slice(a, j, k, v0); {ADD_ALL}",
        inputs=f"{FIXED}, int64[4] offsets",
    ),
    "loop_range_of_round": repeated(
        f"k = Add(i, i1); g = Range(i0, k, i1); r = Cast<to=1>(g); {ADD_ALL}"
    ),
    "loop_reshapes": repeated(
        "s = Shape(p); f = Flatten<axis=0>(p); t = Sin(f); q = Reshape(t, s)", inputs=BATCH
    ),
    "loop_scatters": repeated("j = Reshape(i, ones); r = Gather(a, v0); q = ScatterND(p, j, r)"),
    "loop_counts": repeated(
        "q = Add(p, i1)", start="i0", carried="int64", after="y = Gather(a, b)"
    ),
    "loop_gives_a_size": repeated(
        "q = Add(p, v1)", start="v0", carried="int64[1]", after="y = Slice(a, v0, b, v1)"
    ),
    "loop_matmul": repeated("t = MatMul(p, W); q = Tanh(t)", inputs=f"{BATCH}, float[8,8] W"),
    "loop_convolution": repeated(
        "q = Conv<kernel_shape=[3,3], pads=[1,1,1,1]>(p, W)",
        inputs="float[1,3,16,16] x, float[3,3,3,3] W",
    ),
    "loop_pool": repeated(
        "q = MaxPool<kernel_shape=[3,3], pads=[1,1,1,1]>(p)", inputs="float[1,3,16,16] x"
    ),
    "loop_pool_of_negatives": repeated(
        "q = MaxPool<kernel_shape=[3,3], pads=[1,1,1,1]>(p)",
        "e = Neg(a)",
        start="e",
        inputs="float[1,3,16,16] x",
    ),
    "loop_softmax": repeated("q = Softmax(p)"),
    "loop_argmax": repeated("j = ArgMax<axis=1>(p); f = Cast<to=1>(j); q = Sub(p, f)"),
    "loop_cumulative_sum": repeated("q = CumSum(p, i1)"),
    "loop_instance_norm": repeated(
        "q = InstanceNormalization(p, W, W)", inputs="float[1,3,16,16] x, float[3] W"
    ),
    "loop_lstm": repeated(
        "r = LSTM<hidden_size=8>(p, W, W); q = Squeeze(r, v1)",
        inputs="float[5,2,8] x, float[1,32,8] W",
    ),
    "loop_ignores_its_state": repeated("q = Sin(a)"),
    "loop_passes_on": repeated("q = Identity(p); o = Neg(p)", **GATHERED),
    "loop_holds_if": repeated(
        f"e = Less(i, i1); {choice('u = Sin(p)', 'v = Cos(p)', 'q', 'e', names='uv')}"
    ),
    "loop_holds_if_by_data": repeated(
        "t = ReduceSum<keepdims=0>(p); e = Less(t, f0);"
        f"{choice('u = Sin(p)', 'v = Cos(p)', 'q', 'e', names='uv')}"
    ),
    "loop_nested": repeated(inner_loop("p", "q")),
    "loop_nested_up_to_round": repeated(inner_loop("p", "q", "i")),
    "loop_outside_in_body": repeated("r = Sin(p); h = Hardmax(r); q = Add(h, p)"),
    "loop_after_outside": repeated("q = Sin(p)", "h = Hardmax(a)", start="h"),
    "loop_before_outside": repeated("q = Sin(p)", after="h = Hardmax(b); y = Neg(h)"),
    "loop_fills_a_sequence": flow(
        "a = Tanh(x); e = SequenceEmpty(); z = Loop(i3, yes, e) <body = l (int64 i, bool c,"
        " seq(float[]) p) => (bool d, seq(float[]) q) {d = Identity(c); r = Gather(a, i);"
        "q = SequenceInsert(p, r)}>; b = ConcatFromSequence<axis=0, new_axis=1>(z); y = Sigmoid(b)"
    ),
    "if_outer_axes": either("p = CumSum(a, k)", weights="int64 k = {1}"),
    "if_outer_weights_no_kernel_shape": either(
        "p = Conv<pads=[1,1,1,1]>(a, W)", inputs="float[1,3,16,16] x, float[3,3,3,3] W"
    ),
    "if_gemm": either("p = Gemm<transB=1>(a, W, W1)", inputs=f"{BATCH}, float[8,8] W, float[8] W1"),
    "if_batch_norm": either(
        "p = BatchNormalization(a, W, W, W, W)", inputs="float[1,3,16,16] x, float[3] W"
    ),
    "if_ranks_last": either("p = ReduceSum<keepdims=0>(a, v0)", after="y = Identity(b)"),
    "if_nested_on_outer_condition": either(choice("u = Abs(a)", "v = Exp(a)", "p", names="uv")),
    "if_nested_on_own_values": either(
        f"r = Sin(a); e = Less(m, f50);{choice('u = Abs(r)', 'v = Exp(r)', 'p', 'e', names='uv')}"
    ),
    "if_reads_what_it_is_cut_from": either(
        "p = Abs(a)", by=f"h = Hardmax(a); {BY_DATA.replace('(x)', '(h)')}"
    ),
    "loop_holds_if_on_outer_values": repeated(
        f"e = Less(i, i1); {choice('u = Sin(a)', 'v = Cos(a)', 'r', 'e', names='uv')};q = Add(p, r)"
    ),
    "loop_holds_if_on_own_values": repeated(
        f"r = Abs(p); e = Less(i, i1); {choice('u = Sin(r)', 'v = Cos(r)', 'q', 'e', names='uv')}"
    ),
    "loop_undeclared": repeated("q = Sin(p)", carried="float[]"),
    "loop_undeclared_matmul": repeated(
        "t = MatMul(p, W); q = Tanh(t)", carried="float[]", inputs=f"{BATCH}, float[8,8] W"
    ),
    "loop_undeclared_added_first": repeated("t = Add(p, a); q = Softmax(t)", carried="float[]"),
    "loop_undeclared_pool": repeated(
        "q = MaxPool<kernel_shape=[1,1]>(p)", carried="float[]", inputs="float[1,3,16,16] x"
    ),
    "loop_gemm": repeated(
        "q = Gemm<transB=1>(p, W, W1)", inputs=f"{BATCH}, float[8,8] W, float[8] W1"
    ),
    "loop_top_k": repeated(f"r, j = TopK(p, v2); {ADD_ALL}"),
    "loop_resize": repeated(f'r = Resize(p, "", up); {ADD_ALL}', inputs="float[1,3,16,16] x"),
    "loop_pad": repeated(f"k = Concat<axis=0>(ones, ones); r = Pad(p, k); {ADD_ALL}"),
    "loop_slices_from_round": repeated(f"{AT_ROUND}; r = Slice(a, j, end, v0); {ADD_ALL}"),
    "loop_gathers_slices": repeated(f"{AT_ROUND}; q = Sin(p); o = Slice(a, j, k, v0)", **GATHERED),
    "loop_slices_by_size": repeated(
        f"s = Shape(p); k = Gather(s, v0); r = Slice(a, v0, k, v1); {ADD_ALL}", inputs=BATCH
    ),
    "loop_grows_last": repeated(
        "q = Concat<axis=0>(p, a)", carried="float[k,8]", after="y = Identity(b)"
    ),
    "loop_while_gathers_unread": repeated(
        f"{UNTIL_LARGE}; o = Neg(q)", stop=GROW, count="most", each="o"
    ),
    "loop_twice": repeated("q = Sin(p)", after=inner_loop("b", "y")),
    "loop_before_matmul": repeated(
        "q = Sin(p)", after="y = MatMul(b, W)", inputs=f"{BATCH}, float[8,8] W"
    ),
    "scan_matmul": scanned("t = MatMul(p, W); q = Add(t, r); o = Neg(q)", f"{FIXED}, float[8,8] W"),
    "scan": scanned("q = Add(p, r); o = Neg(q)"),
    "scan_batch": scanned("q = Add(p, r); o = Neg(q)", BATCH),
    "scan_backwards": scanned(
        "q = Add(p, r); o = Neg(q)", attributes=", scan_input_directions = [1]"
    ),
    "scan_without_state": flow(
        "a = Tanh(x); z = Scan(a) <num_scan_inputs = 1, body = l (float[] r) => (float[] o)"
        "{o = Neg(r)}>; y = Sigmoid(z)"
    ),
    "if_computes_a_size": either(
        "p = Gather(s, v1)",
        "q = Gather(s, v0)",
        by=BY_SIZE,
        kind="int64",
        after="y = Slice(a, v0, b, v1)",
        inputs=BATCH,
    ),
    "if_on_an_input_of_its_own": either("p = Abs(w)", inputs=f"{FIXED}, float[4,8] w"),
    "loop_reshapes_its_round": repeated("j = Squeeze(i); q = Sin(p); o = Gather(q, j)", **GATHERED),
    "loop_slices_by_reshaped_round": repeated(
        f"j = Reshape(i, v1); k = Add(j, v1); r = Slice(a, j, k, v0); {ADD_ALL}"
    ),
}

# With the exports but for embedding_bag, these were written after the rules, to try them.
UNSEEN_MODELS = {
    "running_maximum": flow(
        "a = Tanh(x); e = ReduceMin<axes=[1], keepdims=0>(a); b, z = Scan(e, a, x)"
        " <num_scan_inputs = 2, scan_input_axes = [1, 1],"
        " body = l (float[] p, float[] r, float[] s)"
        " => (float[] q, float[] o) {t = Mul(r, s); q = Max(p, t); o = Sub(q, t)}>; y = Add(z, b)",
        BATCH,
    ),
    "second_result_differs": flow(
        f"a = Tanh(x); {BY_DATA}; b, k = If(c) <then_branch = t () => (float[] p, float[] u)"
        " {p = Abs(a); u = ReduceMax<axes=[1]>(a)}, else_branch = e () => (float[] q, float[] v)"
        " {q = Neg(a); v = Exp(a)}>; y = Add(b, k)",
        BATCH,
    ),
    "halves_and_counts": flow(
        "a = Exp(x); b, k = Loop(most, yes, a, f0) <body = l (int64 i, bool c, float[n,8] p,"
        " float j) => (bool d, float[] q, float[] h) {"
        + own(
            "q = Div(p, f2); h = Add(j, f1); t = ReduceSum<keepdims=0>(q); d = Greater(t, f1)", "l"
        )
        + "}>; y = Mul(b, k)",
        BATCH,
    ),
    "follows_its_tokens": repeated(
        "t = MatMul(p, W); j = ArgMax<axis=1, keepdims=0>(t); q = Gather(W, j); o = Sin(q)",
        inputs=f"{BATCH}, float[8,8] W",
        **GATHERED,
    ),
    "turns_each_round": repeated(
        "t = Transpose(p); q = Sin(t)", carried="float[k,m]", after="y = ReduceSum(b)"
    ),
    "blurs_each_round": repeated(
        "q = AveragePool<kernel_shape=[3,3], pads=[1,1,1,1]>(p)", inputs="float[1,3,16,16] x"
    ),
    "determinant_in_a_branch": either(
        "t = Transpose(a); g = MatMul(a, t); h = Det(g); p = Add(a, h)", after="y = Mul(b, a)"
    ),
}
