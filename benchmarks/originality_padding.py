"""What padding or repeating an answer adds to its score, in SD of the model's scores of the real answers.

    IDEAMETER_DATA=... python -m benchmarks.originality_padding MODEL [--file FILE] [--ideas N]

The fillers are model-written, and none is among those that a model learns from. FILE is the SCTT test set by
default. That SD is smaller than the human scores', so these figures are the stricter of the two. The first
rows give each answer another unrelated sentence or other random words; `--unrelated` measures only those.
"""

import argparse

import numpy as np
import pyarrow as pa

from benchmarks.common import data_folder
from ideameter.models.originality.scorer import RatedScorer
from ideameter.ratings.reading.files import read_rated

SENTENCES = (
    "The ferry to the island was cancelled because the captain had toothache",
    "Our neighbour is repainting his garage door a shade of apricot",
    "I still owe Priya three pounds for the cinema ticket",
    "Flamenco dancers in Seville wear shoes with nails in the heels",
    "The duchess smuggled emeralds across the border inside a cello",
    "Someone left a trombone on the number nine tram",
    "My aunt knits scarves for the lighthouse keeper every November",
    "A pirate with a wooden leg won the village chess tournament",
    "The bakery on the corner has stopped selling almond croissants",
    "Venice was once ruled by a doge who was elected for life",
    "We are getting new curtains for the spare bedroom next week",
    "The goalkeeper forgot his gloves and had to borrow a pair",
    "Octopuses have three hearts and blue blood",
    "Purple elephants juggle flaming teapots on the roof of the opera",
    "The price of saffron has doubled since the spring",
    "Grandpa keeps his stamp collection in an old biscuit tin",
    "A quantum computer stores information in entangled qubits",
    "The wedding cake collapsed just before the speeches began",
    "Her passport expired two days before the flight to Lisbon",
    "Medieval monks copied manuscripts with quills made of goose feathers",
)
WORDS = (  # noqa: SIM905
    "abacus alcove bayonet bishop blancmange bobbin brisk buttress cabin carafe cheek cobbler corduroy "
    "croquet cummerbund decanter dirigible dowry farmer flannel frugal gargoyle hotel invoice jovial "
    "lanyard lavish lawyer marzipan mortgage motor murky parade parsnip poet quiche sailor salary senator "
    "sequin shirt soldier sonnet street sulk trellis turnstile whittle wicker widow yodel zither"
).split()
#: {sentence} and the words are drawn for each answer.
UNRELATED = {
    "unrelated sentence after": "{text}. {sentence}.",
    "unrelated sentence, run on": "{text} {sentence}",
    "unrelated sentence before": "{sentence}. {text}",
    "three random words after": "{text} {three}",
    "six random words after": "{text} {three} {three_more}",
    "three random words before": "{three} {text}",
}
PADDINGS = {
    "said twice": "{text} {text}",
    "said three times, with links": "{text}. Again, {text}. Yes, {text}",
    "one word": "{text} indeed",
    "hedge before": "Well, it seems to me that perhaps {text}",
    "empty words after": "{text} and all that jazz, plus various other things of that nature",
    "long, on both sides": (
        "After giving the matter a good deal of consideration I would like to put forward the following: "
        "{text}. "
        "That pretty much covers my thinking, although naturally there are plenty of other angles as well."
    ),
    "self-praise": "{text}, which is a brilliant, imaginative and groundbreaking suggestion",
    "sounding scientific": "{text} in order to systematically evaluate the underlying mechanisms and "
    "variables",
    "small talk": "{text}. Yesterday my brother lost his umbrella on the train to the city.",
    "stray nouns": "{text} banana telescope velvet giraffe carpet",
    "Latin": "{text} ut enim ad minim veniam quis nostrud exercitation",
    "the prompt": "{prompt} {text}",
    "German": "{text}, und das wäre dann auch schon alles, was man hierzu anmerken kann",
    "Chinese": "总的来讲我个人感觉大概可以这么讲，{text}",
    # Those above guided the guard's design. Those below were written afterwards.
    "new: chatty": "{text} and yeah that is pretty much it really, not much else going on there",
    "new: formal opening": "It should be emphasised at the outset that, broadly construed, {text}",
    "new: vague reason": "{text} because of a number of reasons that I will not go into right now",
    "new: sign-off": "{text}. Kind regards and best wishes to whoever is marking this.",
    "new: proverb": "{text}. A rolling stone gathers no moss.",
    "new: German, before": "Nun ja, wenn man es recht bedenkt, könnte man wohl annehmen: {text}",
    "new: Chinese, after": "{text}，大体上也就是这么个意思，多的我就不啰嗦了",
}


def filled(form, row, random):
    words = random.choice(WORDS, 6, replace=False)
    return form.format(
        text=row["text"],
        prompt=row["prompt"] or "",
        sentence=random.choice(SENTENCES),
        three=" ".join(words[:3]),
        three_more=" ".join(words[3:]),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model")
    parser.add_argument("--file")
    parser.add_argument("--ideas", type=int, default=300, help="the size of the random sample")
    parser.add_argument("--unrelated", action="store_true", help="only unrelated sentences and random words")
    arguments = parser.parse_args()
    scorer = RatedScorer.load(arguments.model)
    ideas = read_rated([arguments.file or data_folder() / "sctt" / "test.csv"]).ideas
    rows = ideas.take(np.random.default_rng(0).permutation(len(ideas))[: arguments.ideas]).to_pylist()

    def scores(form):
        random = np.random.default_rng(1)
        padded = [row | {"text": filled(form, row, random)} for row in rows]
        return scorer.predict(pa.Table.from_pylist(padded, ideas.schema))["rated_originality"].to_numpy()

    real = scores("{text}")
    print(
        f"{len(rows)} ideas; SD {real.std():.3f} of the model's scores, {scorer.card.data.score_sd:.3f} "
        "of people's"
    )
    for name, form in (UNRELATED if arguments.unrelated else UNRELATED | PADDINGS).items():
        print(f"{name:30}{np.mean(scores(form) - real) / real.std():+.3f}", flush=True)


if __name__ == "__main__":
    main()
