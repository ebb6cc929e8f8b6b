import pytest

from calibration.evaluation.collection import open_collection
from calibration.evaluation.shots import Meter, measure_corpus
from tests.program import lay_out


@pytest.fixture(scope="session")
def six_people(tmp_path_factory, orl):
    people = {f"p{number}": photos[:7] for number, photos in enumerate(orl[:6])}
    return lay_out(tmp_path_factory.mktemp("six"), people)


@pytest.fixture(scope="session")
def corpus(six_people, inputs):
    return measure_corpus(open_collection(six_people), Meter(inputs))
