"""`--for` on the command lines of `build` and `check`."""


def planned(sandbox, *arguments):
    answer = sandbox.json("build", "--dry-run", *arguments)
    (job,) = answer["jobs"]
    return job, answer["for"]


def test_build_takes_the_wheel_says_why_and_keeps_the_users_python(sandbox):
    job, choice = planned(sandbox, "--for", "H100,driver=580", "--python", "3.12")
    assert (job["recipe"], job["variant"]) == ("onnxruntime-prebuilt", "cuda130_tensorrt")
    assert job["python"] == ["3.12"]
    assert job["libraries"]["tensorrt"].startswith("10.")
    assert "driver" in " ".join(choice["reasons"])


def test_an_option_for_compiling_keeps_the_build_from_source(sandbox):
    job, _ = planned(sandbox, "--for", "h100,driver=580", "--no-tuning")
    assert job["recipe"] == "onnxruntime"
    assert [arch[:2] for arch in job["gpu_archs"]] == ["90"]


def test_check_examines_the_one_job_of_a_machine(sandbox):
    sandbox.add_tiny_recipe(feedstock="axes: [cuda]\n")
    answer = sandbox.json("check", "tiny", "--for", "a100,driver=550")
    assert [job["variant"] for job in answer["jobs"]] == ["cuda129"]
    assert answer["for"]["machine"] == "a100"
