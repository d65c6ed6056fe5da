from support.commands import run_cli


def test_output_has_one_line_for_each_input_line():
    assert run_cli("denormalize", stdin="tuttugu og þremur prósentum\n\neins og\n") == "23%\n\neins og\n"
