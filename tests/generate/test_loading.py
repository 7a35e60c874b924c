"""Files as people save and type them; what is refused, and where."""

import json
import re
import subprocess
import sys

import jsonschema
import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML
from support import REPOSITORY

from feedstock_gen.feedstock.planning import plan_matrix
from feedstock_gen.maintain.render import project_files
from feedstock_gen.model.errors import InputError, ProjectError
from feedstock_gen.tools import yaml_reader

MATRIX = "variants/matrix.yaml"
FEEDSTOCK = "recipes/onnxruntime/feedstock.yaml"
TEMPLATE = "recipes/example/recipe.in.yaml"
HASH = "f6681ecbddf53898adf0cc9e8e9e84657485b84d2eca3c8aa353de6d7dd417ef"


def problems(sandbox):
    with pytest.raises(ProjectError) as caught:
        sandbox.load()
    return [str(problem) for problem in caught.value.problems]


def line_of(sandbox, path, text):
    return (sandbox.root / path).read_text().partition(text)[0].count("\n") + 1


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-16-le"),
        lambda text: f"---\n{text}...\n".encode(),
        lambda text: text.rstrip().encode(),
    ],
    ids=["bom", "crlf", "utf-16", "utf-16 without bom", "markers", "no last newline"],
)
def test_any_encoding_renders_the_same(sandbox, project, save):
    for path in (sandbox.root / name for name in (MATRIX, FEEDSTOCK, TEMPLATE)):
        path.write_bytes(save(path.read_text()))
    assert project_files(sandbox.load()) == project_files(project)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (MATRIX, '["3.10", "3.11", "3.12",', "[3.10, py311, 312,"),
        (MATRIX, '[none, "12.9", "13.0"]', "[13.0, None, cuda129]"),
        (MATRIX, '[none, "12.9", "13.0"]', "[cpu, 12.9, CUDA13.0, 13.0]"),
        (MATRIX, "[linux-64, linux-aarch64]", "[aarch64, x86_64]"),
        (MATRIX, "opt_in: true", "opt_in: yes"),
        (MATRIX, "opt_in: true", "opt_in: True"),
        (MATRIX, "opt_in: true", "opt_in: on"),
        (MATRIX, "[conda-forge]", "conda-forge  # déjà vu"),
        (
            MATRIX,
            "axes:\n  tensorrt:\n",
            "x-gpu: &gpu {requires: slim}\naxes:\n  tensorrt:\n    <<: *gpu\n",
        ),
        (FEEDSTOCK, HASH, HASH.upper()),
        (FEEDSTOCK, HASH, "sha256-9mgey931OJit8Myejp6EZXSFuE0uyjyKo1PebX3UF+8="),
        (FEEDSTOCK, '"1.30.0":', "1.30.0:"),
        (FEEDSTOCK, "markers: tensorrt,", "markers: [TensorRT],"),
    ],
)
def test_other_spellings_give_the_same_plan(sandbox, project, path, old, new):
    sandbox.edit(path, old, new)
    assert plan_matrix(sandbox.load()) == plan_matrix(project)


@pytest.mark.quick
@pytest.mark.parametrize("path", [MATRIX, FEEDSTOCK, TEMPLATE])
def test_a_latin_1_byte_is_a_located_error_that_names_upgrade(sandbox, path):
    file = sandbox.root / path
    file.write_bytes("# Größe\n".encode() + "# Größe\n".encode("latin-1") + file.read_bytes())
    (problem,) = problems(sandbox)
    assert problem.startswith(f"{path}:2: byte 0xf6 is not UTF-8")
    assert "feedstock-gen upgrade" in problem


def test_yml_serves_too(sandbox, project):
    for path in (sandbox.root / name for name in (MATRIX, FEEDSTOCK, TEMPLATE)):
        path.rename(path.with_suffix(".yml"))
    assert project_files(sandbox.load()) == project_files(project)


def test_unquoted_versions_are_read_as_typed(sandbox):
    sandbox.write(
        "variants/more.yaml", "toolkits: {12.10: {compiler: cuda-nvcc, default_archs: 90}}"
    )
    sandbox.edit(MATRIX, '[none, "12.9", "13.0"]', "12.10")
    sandbox.edit(MATRIX, '["3.10", "3.11", "3.12", "3.13", "3.14"]', "[3.10]")
    sandbox.edit(FEEDSTOCK, 'default: "11.1"', "default: 10.10")
    project = sandbox.load()
    assert plan_matrix(project).jobs[0].build_string("3.10") == "cuda1210_py310_h*_201"
    assert project.variants.python == ("3.10",)
    assert project.recipe().feedstock.releases["1.31.0"].libraries["tensorrt"].default == "10.10"


@pytest.mark.parametrize(
    ("path", "old", "new", "cause"),
    [
        (MATRIX, 'glibc: "2.28"', "python: 3.12", "duplicate key 'python'"),
        (MATRIX, "    library: tensorrt", "\tlibrary: tensorrt", "tab"),
        (MATRIX, "format: 1", "format:\xa01", "no-break space"),
        (MATRIX, 'glibc: "2.28"', "glibc:", "glibc is empty"),
        (MATRIX, '"13.0"]', "13]", "ambiguous"),
        (MATRIX, '"13.0"]', "13.9]", "unknown CUDA '13.9'"),
        (MATRIX, "platforms:", "platform:", "Perhaps you meant 'platforms'"),
        (MATRIX, "linux-aarch64]", "osx-arm65]", "Perhaps you meant 'osx-arm64'"),
        (MATRIX, "example]", "exmaple]", "Perhaps you meant 'example'"),
        (MATRIX, "format: 1", "format: 2\nfuture: yes", "upgrade feedstock-gen"),
        (FEEDSTOCK, "format: 1", "format: 2\nfuture: yes", "upgrade feedstock-gen"),
        (FEEDSTOCK, "tested_cuda:", "testedcuda:", "Perhaps you meant 'tested_cuda'"),
        (FEEDSTOCK, HASH, "abc", "not a sha256"),
        (FEEDSTOCK, "when: {markers: cuda,", "when: {python: 3.12,", "unknown key 'python'"),
        (MATRIX, "[conda-forge]", "https://me:SEK/RET@example.org/c", "percent-encode"),
        (MATRIX, "[conda-forge]", "https://example.org/api/t/SEKRET/c", "percent-encode"),
        (MATRIX, "[conda-forge]", "https://example.org/c?token=SEKRET", "percent-encode"),
        (FEEDSTOCK, "[slim, nccl]", "[slim, nccll]", "Perhaps you meant 'nccl'"),
        (TEMPLATE, "      script: build.sh", "      number: 3", "build.number is generated"),
    ],
)
def test_a_mistake_has_its_file_line_and_cause(sandbox, path, old, new, cause):
    line = line_of(sandbox, path, old)
    sandbox.edit(path, old, new)
    (problem,) = problems(sandbox)
    assert problem.startswith(f"{path}:{line}: ")
    assert cause in problem
    assert "SEK" not in problem


@pytest.mark.parametrize(
    ("path", "old", "new", "cause"),
    [
        (FEEDSTOCK, "file: SafeInt.hpp", "file: onnx-1.17.0.tar.gz", "are both named"),
        (FEEDSTOCK, "costs:\n", "costs:\n  - same_objects_without: trt\n", "unknown axis 'trt'"),
        (MATRIX, "axes:\n", "axes:\n  profile: {}\n", "already means something"),
        ("recipes/onnxruntime/recipe.in.yaml", "nccl >=2", "nccl", "pinned to that axis"),
        (TEMPLATE, "outputs:\n", "outputs:\n  - staging: x\n", "staging: expected"),
        (TEMPLATE, "outputs:\n", "outputs: [staging: {name: a}]\nx-old:\n", "makes a package"),
    ],
)
def test_what_would_break_later_is_refused_now(sandbox, path, old, new, cause):
    sandbox.edit(path, old, new)
    with pytest.raises(ProjectError, match=cause):
        project_files(sandbox.load())


def test_all_mistakes_come_in_one_go(sandbox):
    sandbox.edit(MATRIX, '"13.0"]', "13]")
    sandbox.edit(MATRIX, '"3.14"', "latest")
    sandbox.edit(FEEDSTOCK, HASH, "abc")
    sandbox.write("variants/nccl.yml", "")
    result = sandbox.run("matrix", code=2)
    assert "4 problems" in result.stderr
    assert "nccl.yaml exists too" in result.stderr
    assert result.stdout == ""


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#" * (yaml_reader.MAX_FILE_BYTES + 1), "larger than the limit"),
        ("a: " + "[" * 100_000, "nested deeper"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99)), "deeper"),
        (BOMB, "aliases expand past"),
        ("a: &a [*a]", "no finished anchor"),
    ],
    ids=["size", "nesting", "nesting by aliases", "alias bomb", "cycle"],
)
@pytest.mark.parametrize("path", ["variants/more.yaml", TEMPLATE])
def test_limits(sandbox, path, text, cause):
    sandbox.write(path, text)
    (problem,) = problems(sandbox)
    assert cause in problem


HOSTILE = ["$(touch x)", "`touch x`", "${{ env.get('HOME') }}", "a\"b'c", "a\nb: c", "../../x"]


@pytest.mark.parametrize("text", HOSTILE)
@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (FEEDSTOCK, '"1.21.0":', "{}:"),
        (FEEDSTOCK, "file: SafeInt.hpp", "file: {}"),
        (FEEDSTOCK, "      safeint:", "      {}:"),
        (FEEDSTOCK, "index: onnx", "index: {}"),
        (MATRIX, "  slim:", "  {}:"),
        (MATRIX, 'glibc: "2.28"', "glibc: {}"),
        (TEMPLATE, "name: example-cpp", "name: {}"),
    ],
)
def test_names_versions_and_paths_refuse_active_text(sandbox, path, old, new, text):
    sandbox.edit(path, old, new.format(json.dumps(text)))
    assert any(problem.startswith(path) for problem in problems(sandbox))


@pytest.mark.parametrize("text", HOSTILE[:-1])
def test_addresses_context_and_channels_refuse_active_text(sandbox, text):
    sandbox.edit(FEEDSTOCK, "dependencies: fetched", f"dependencies: {json.dumps(text)}")
    sandbox.edit(FEEDSTOCK, "index: onnx", f"url: {json.dumps(f'https://example.org/{text}')}")
    sandbox.edit(MATRIX, "[conda-forge]", json.dumps(text))
    assert len(problems(sandbox)) == 3


def test_the_stored_schemas_are_those_of_the_models(tmp_path):
    subprocess.run([sys.executable, REPOSITORY / "scripts/write_schemas.py", tmp_path], check=True)
    made = {path.name: path.read_text() for path in tmp_path.iterdir()}
    stored = (REPOSITORY / "src/feedstock_gen/maintain/schemas").iterdir()
    assert made == {path.name: path.read_text() for path in stored}


def test_the_schemas_take_our_files_and_refuse_a_wrong_key():
    for name, pattern in (
        ("variants", "variants/*.yaml"),
        ("feedstock", "recipes/*/feedstock.yaml"),
    ):
        schema = json.loads((REPOSITORY / f"schemas/{name}.schema.json").read_text())
        for path in REPOSITORY.glob(pattern):
            jsonschema.validate(YAML(typ="safe").load(path), schema)
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate({"axis": []}, schema)


fragments = st.one_of(
    st.sampled_from(
        [*":-[]{}&*!|>'\"#%\t\n ", "<<: ", "~", "\n  ", "!!int ", "? ", "---\n", "9" * 30]
    ),
    st.sampled_from(["null", "[]", "{}", "none", "x: y", "- x", "*build", "0", "true"]),
    st.text(max_size=4),
)
edits = st.tuples(st.floats(0, 1), st.booleans(), fragments)


@pytest.mark.parametrize("path", [MATRIX, FEEDSTOCK, TEMPLATE])
@pytest.mark.long
def test_any_damage_gives_a_plan_or_a_located_error(sandbox, path):
    # Most of the catalog is left out, as reading it for each example would take minutes.
    sandbox.write("variants/nccl.yaml", "libraries: {nccl: {title: NCCL, releases: {}}}")
    sandbox.write(
        "variants/tensorrt.yaml", "libraries: {tensorrt: {title: TensorRT, releases: {}}}"
    )
    original = (sandbox.root / path).read_text()

    @seed(7)
    @settings(
        max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    @given(st.lists(edits, min_size=1, max_size=3))
    def check(changes):
        text = original
        for place, whole_value, fragment in changes:
            spots = [m.span() for m in re.finditer(r"(?<=: ).+" if whole_value else r"\w+", text)]
            start, end = spots[int(place * (len(spots) - 1))]
            text = text[:start] + fragment + text[end:]
        (sandbox.root / path).write_bytes(text.encode(errors="replace"))
        try:
            assert project_files(sandbox.load())
        except ProjectError as error:
            assert all(problem.file and problem.line >= 1 for problem in error.problems)
        except InputError as error:
            assert re.match(r"recipes/|variants/", error.message)

    check()


@seed(11)
@settings(max_examples=500, deadline=None, database=None)
@given(st.one_of(st.binary(max_size=60), st.lists(fragments).map(lambda f: "".join(f).encode())))
def test_any_bytes_give_data_or_a_located_error(raw):
    try:
        assert isinstance(yaml_reader.parse(yaml_reader.decode(raw, "f"), "f").data, dict)
    except ProjectError as error:
        assert error.problems[0].line >= 1
