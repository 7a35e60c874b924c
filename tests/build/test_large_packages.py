"""A large package is unpacked once, into rattler's cache, and its tests run on those files."""

import json

LARGE = "head -c 11000000 /dev/urandom >$RESULT; sha256sum <$RESULT >$RESULT.sum"
IS_WHOLE = "sha256sum <$PREFIX/share/a | cmp - $PREFIX/share/a.sum"


def test_its_tests_see_its_files_and_cannot_spoil_them(bench, tmp_path):
    cache = {"RATTLER_CACHE_DIR": str(tmp_path / "rattler")}
    is_cached = f"test $PREFIX/share/a -ef {tmp_path}/rattler/pkgs/a-1.0-*/share/a"
    tests = [{"script": [IS_WHOLE, is_cached, "echo spoilt >>$PREFIX/share/a"]}]
    bench.recipe("a", LARGE, f"tests: {json.dumps(tests)}")
    bench.run("build", "a", "--variant=cpu", "--install=env", env=cache)
    assert (bench.root / "env/share/a").stat().st_size == 11_000_000


def test_a_failed_test_keeps_it_out_of_the_channel(bench, tmp_path):
    cache = {"RATTLER_CACHE_DIR": str(tmp_path / "rattler")}
    tests = [{"package_contents": {"files": ["share/a", "share/absent"]}}]
    bench.recipe("a", LARGE, f"tests: {json.dumps(tests)}")
    assert "share/absent" in bench.run("build", "a", "--variant=cpu", env=cache, code=1).stderr
    bench.recipe("a", LARGE, "tests: [{script: 'test ! -s $PREFIX/share/a'}]")
    assert "failed its" in bench.run("build", "a", "--variant=cpu", env=cache, code=1).stderr
    assert not bench.packages()
