from bootstrap_tn.ngram.arpa import load_arpa, score_symbols, write_arpa
from bootstrap_tn.training.counts import CountKey
from bootstrap_tn.training.estimation import estimate_class_model
from bootstrap_tn.training.hyperparameters import EstimationConfig


def test_ambiguous_counts_follow_the_unambiguous_counts_of_their_history(tmp_path):
    table = {
        CountKey("", "um", "<a>|<b>"): 5000,
        CountKey("", "um", "<a>"): 1000,
        CountKey("", "frá", "<b>"): 9000,
    }
    model = estimate_class_model(table, ["<a>", "<b>"], EstimationConfig(min_likelihood_gain=0.0))
    write_arpa(model, tmp_path / "model.arpa")
    (log_probability,), _ = score_symbols(load_arpa(tmp_path / "model.arpa"), ("um",), ["<a>"])
    assert 10**log_probability > 0.9
