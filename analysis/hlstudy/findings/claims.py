"""Everything that a finding can claim, and its wording. `finding.py` explains the formats."""

from enum import Enum


class Claim(Enum):
    """A clause. Two claims may be worded alike, so members are told apart by name."""

    wording: str

    def __new__(cls, wording: str) -> "Claim":
        claim = object.__new__(cls)
        claim._value_, claim.wording = len(cls.__members__), wording
        return claim

    # Joining clauses
    ON = "On {criterion}, "
    FOR_THESE = "for these {raters} raters alone, "
    AND = "; "

    # Which system people judge best
    JUDGED_BEST = "people {verb} {systems} {end} ({value:{spec}}{out_of})"
    JUDGED_TIE = "{systems} tie for first place ({value:{spec}}{out_of})"
    ONLY_SYSTEM = "only {systems} was judged, with a {name} of {value:{spec}}"
    OF_THE_RANKED = "of the systems that can be ranked, "
    NO_CLEAR_BEST = "no system is clearly best: "
    AHEAD_OF_ALL = ", clearly ahead of {others}"
    BEST_AMONG = "; the best is among {systems}"
    ONLY_CONTENDER = ", and no other is among those that may be best"
    IF_AT_RANDOM = (
        "; some systems share no documents, so this holds only if documents were assigned to systems at random"
    )
    NEVER_MET = "no system can be called best: some never met, even through others"
    CANNOT_BE_TESTED = "no system can be called best: the design gives no test between them"
    TOO_FEW_VIEWS = "{systems} {many:?is/are} not ranked, with a single view or no opponent"
    MEANS_DIFFER = (
        "plain means tell another story, mainly because {systems} had {had} than the others: its mean is "
        "{mean:{spec}}, and its estimate like for like {estimate:{spec}}"
    )
    BEYOND_THE_SCALE = (
        "for {systems} the estimate lies beyond the scale, because it carries a lead or a deficit over to "
        "conditions that were not tried"
    )
    BEHIND = "{systems} {many:?is/are} behind"
    UNTESTED = "the design gives no test against {systems}"
    LONE_RATER = (
        "only one rater judged {systems}, and one person's use of the scale cannot be told from a system, so "
        "{many:?it is/they are} not ranked"
    )
    SHORT_OF = "no two systems are separated, and more {what} would help most"
    PAIRS_SEPARATED = "{separated:,} of {pairs:#pair} of systems {separated:?is/are} separated"
    NOTE = "note: {note}"
    BEST_ON_ALL = "{systems} comes first on all {criteria} criteria"
    DEPENDS = "it depends on the criterion: "
    FIRST_ON = "{systems} {many:?leads/tie} on {criteria}"
    MORE_LEADERS = "others lead on the remaining {criteria}"
    CLEAR_ON_ALL = ", clearly ahead of the rest on each"
    CLEAR_ON_SOME = ", with a clear lead only on {criteria}"
    CLEAR_ON_NONE = ", but no lead is clear of every rival"
    EVEN_OPPONENTS = "against an average opponent, "
    WINS_MOST = "by {by}, {systems} wins most often: {rate:.0%}, judging from {pairs:#pair}"
    WINS_AS_MET = "{systems} won the largest share of the pairs played, {rate:.0%}, but against weaker opponents"
    OPPONENTS_DIFFER = "systems met different opponents, so their plain win rates are not like for like"
    FIRST_IN_RESULTS = "wins alone do not decide the order: in the results, {systems} {many:?comes/come} first"
    ONE_PAIR = "by {by}, a single pair is too little to say which system wins most often"
    WINS_TIE = "by {by}, {systems} tie for the most wins, at {rate:.0%}"
    MAY_BE_EVEN = ", which may be no more than an even share"
    STRONGEST = "allowing for opponents and sides, {systems} is strongest by {by}: {strength:z.2f}"
    STRENGTH_TIE = "allowing for opponents and sides, {systems} tie as strongest by {by}"
    MAY_BE_AVERAGE = ", which may be no more than average"
    DISCONNECTED = "some systems never met, even indirectly, so {what} by {by} compare only within each group"
    SIDE_BIAS = "sides matter by {by}: between equal systems, the left one wins {share:.0%}"
    NO_SIDE_BIAS = "no side bias is shown by {by}: between equal systems, the left one wins {share:.0%}"
    POOLED_TESTS = (
        "pooling all {by}s as Spala et al. did gives Kruskal-Wallis H = {h:.1f}, {p}, and a t-test under "
        "0.05 for {below} of {pairs:#pair}"
    )
    POOLED_UNDEFINED = "the tests of Spala et al. are undefined, since every {by} is the same"

    # The race for the best system
    SETTLED = "it is settled: no system{which} can be ahead of {systems} by more than {tolerance:g}"
    RACE_OPEN = "the race is not settled yet"
    CONTENDERS = ": {systems} {many:?stays/stay} in it, since being behind so far is not enough to be put out"
    OUT = "{systems} {many:?is/are} out of the race"
    ADD_DOCUMENTS = "more raters cannot settle it to within {tolerance:g}: add documents"
    STILL_OPEN = "collection is still open, since {reasons}"
    SAFE_TO_LOOK = (
        "the comparisons of systems here hold however often you look, so their intervals are wider than usual"
    )

    # Agreement
    AGREE_YES = "yes: "
    AGREE_PARTLY = "partly: "
    AGREE_A_LITTLE = "only a little: "
    AGREE_NO = "no more than by chance: "
    AGREE_LESS = "no, less than by chance: "
    AGREE_UNKNOWN = "there is too little data to tell: "
    ALPHA_OF_MARKS = "on which {unit}s to mark{label}, alpha is {alpha:z.2f}"
    SILENT_READERS = ", but readers who marked nothing may be missing"
    ONLY_MARKS = (
        "the data hold only marks, and some documents have no reader: if anyone read a document and marked nothing, "
        "add a row with only their id and the document, which may change alpha a lot"
    )
    ALPHA_OF_RATERS = "raters' alpha on {what} is {alpha:z.2f}"
    ALPHA_RANGE = "raters' alpha runs from {low:z.2f} ({lowest}) to {high:z.2f} ({highest})"
    MEAN_ALPHA = "the mean over {documents:#document} is {alpha:z.3f}"
    RAW_AGREEMENT = "two people treat {alike:.0%} of {unit}s alike, and each marks {marked:.0%}"
    ALPHA_UNDEFINED_IN = "alpha is undefined in {documents:#more document}"
    ALPHA_UNDEFINED = "agreement on {what} cannot be measured ({why})"
    RATER_ALPHA = "{level} alpha on {what} is {alpha:z.2f}, and two raters give the same answer {alike:.0%} of the time"
    AT_CHANCE = "raters agree no better than chance on {what}"
    CHECK_THE_BATCH = (
        "before relying on {scope}, check whether answers were given at random, matched to the wrong items, "
        "or given on a scale that some read the other way round"
    )
    POSITION = "position alone would give an alpha of {position:z.3f}, against {alpha:z.3f} observed"
    POSITION_UNKNOWN = "the effect of position needs two documents with an alpha"
    GROUP_MORE = "people with the same “{by}” agree more than other pairs: the gap in alpha is {gap:+z.2f}"
    GROUP_LESS = "people with the same “{by}” agree less than other pairs: the gap in alpha is {gap:+z.2f}"
    GROUP_NO_SIGN = "there is no clear sign that sharing {by} changes agreement"
    WHICH_LABEL = "where two people mark the same {unit}, alpha on its label is {alpha:z.2f}"
    LABEL_RANGE = "for single labels, alpha runs from {low:z.2f} (“{lowest}”) to {high:z.2f} (“{highest}”)"
    CONFUSED = "the labels confused most often are “{label}” and “{other}”"
    NEVER_CONFUSED = "no two people gave different labels to the same place"

    # Systems against people's marks
    CLOSEST = "{systems} comes closest to people by {name} ({value:{spec}})"
    SHARE_FIRST = "{systems} tie for first place by {name} ({value:{spec}} each)"
    NONE_FIRST = "too few documents are shared to put one system first by {name}: the best may be any of {systems}"
    ONLY_SCORED = "only {systems} was scored, and its {name} is {value:{spec}}"
    ON_SHARED_DOCUMENTS = (
        "systems were scored on different documents, so the order comes from those that they share, and not from "
        "their plain scores"
    )
    OF_THIS_STUDY = "of this study's own systems{aside}, "
    BY_F1 = (
        "here systems choose how much to pick, and a hit rate rewards picking little, so it is F1 that says which "
        "is best, and which is as good as a person"
    )
    BY_HIT_RATE = "in this study it is the hit rate that says which system is best, and F1 is for reference"
    NOT_TRACKED = "no system has highlights in a document that people marked"
    FEW_DOCUMENTS = "{systems} ran on too few of the documents to be ranked"
    HIT_RATE = (
        "a hit rate is the share of annotators who marked a picked {unit}, averaged within each document and then "
        "over documents; a system that picks nothing scores 0 there, unless nobody marked anything either"
    )
    HIT_RATE_LINES = "it is {lines}"
    PERSON_F1 = "one person's F1 against another is {f1:.2f}"
    CHANCE_F1 = ", where chance is {chance:.2f}"
    MOST_OVERLAP = "{systems} {many:?shares/share} most {unit}s with the crowd: {overlap:.0%}"
    AT_EQUAL_BUDGET = "by hit rate, when made to pick as much as each person did, "
    AS_PICKED = "by F1, "
    BETTER = "{systems} {many:?does/do} better than a held-out annotator"
    AS_GOOD = "{systems} {many:?is/are} as good as an annotator, to within {margin:g}"
    BELOW = "{systems} {many:?is/are} below an annotator, though perhaps by less than {margin:g}"
    WORSE = "{systems} {many:?is/are} worse than an annotator by more than {margin:g}"
    UNDECIDED = "for {systems}, the data cannot say"

    # Metrics
    TOP_ROUGE = "{systems} comes first by {name} ({value:{spec}})"
    ROUGE_PAIRS = "by {name}, {separated:,} of {pairs:#pair} of systems {separated:?is/are} separated"
    TRACKS_YES = "yes: "
    TRACKS_PARTLY = "partly: "
    TRACKS_NO = "no, not on this evidence: "
    TRACKS_UNKNOWN = "it cannot be told, since {metric} or people's {by}s do not vary"
    OVER_SYSTEMS = "{metric} correlates {r:z.2f} with people's {by}s over {n:#system}"
    WITHIN_TOO = ", and {r:z.2f} within documents"
    WITHIN_DOCUMENTS = "within documents, {metric} correlates {r:z.2f} with people's {by}s"
    TRACKS_BY_CRITERION = "{metric} follows people {verdicts}"
    BEST_OF_MANY = "of {tried} metrics tried, {metric} comes closest {scope}, at r = {r:z.2f}"
    FLATTERED = "picking the best of several metrics flatters it"
    ONLY_METRIC = "{metric} correlates with people {scope} at r = {r:z.2f}"
    NO_CORRELATION = "the metrics or the judgements do not vary, so they cannot be correlated"
    ROUGE_CHECK = "on {scores:#sampled score}, the largest difference from the rouge-score package is {largest:.1g}"

    # Language models
    MODEL_LABELLED = "{systems} {many:?is/are} model-labelled"
    SCORED_ON = "systems were scored on different numbers of documents: {counts}"
    CLOSER_THAN_ALL = "{scope}, {systems} is really closer to people than every other metric"
    CLOSER_THAN_SOME = "{scope}, {systems} is really closer to people than {beaten:,} of the other {others:,} metrics"
    NONE_CLOSER = "{scope}, no metric is shown to be closer to people than another"
    CAN_STAND_IN = "{systems} can stand in for a rater, by the alternative annotator test with epsilon {epsilon:g}"
    CANNOT_STAND_IN = "no metric can stand in for a rater, by the alternative annotator test with epsilon {epsilon:g}"
    MOST_ADVANTAGE = "{systems} does best in it, matching or beating a rater on {advantage:.0%} of items"

    # Planning
    NEEDS = (
        "at {basis} alpha of {alpha:.2f}, a consensus with reliability {reliability:g} needs {n:#annotator} "
        "per document"
    )
    NEEDS_RANGE = " ({interval} {low:,.0f} to {high})"
    NEVER_RELIABLE = "at {basis} alpha of {alpha:z.2f}, no number of annotators gives a reliable consensus"
    TO_FIND = "to find a gap of {gap:g} {unit} {among}, with {basis}, "
    ENOUGH = "the cheapest mix tried that has 80% power is {documents:#document} and {raters:#rater}"
    NOT_ENOUGH = "no mix tried has 80% power; the best, at {power:.0%}, is {documents:#document} and {raters:#rater}"
    COST = " ({comparisons:#comparison}, costing {cost:,.0f} in the currency of your [plan] prices)"

    # Screening
    TRUST_YES = "yes, as far as can be checked: none of the {everyone} is flagged as careless"
    TRUST_SOME = (
        "as far as can be checked: of {everyone}, {cleared:,} could be screened, and none is flagged as careless"
    )
    TRUST_MOSTLY = "mostly: "
    TRUST_WITH_CARE = "only with care: "
    FLAGGED = "{flagged:,} of {everyone} {flagged:?is/are} flagged as careless"
    FLAGS = "the flags: {kinds}"
    BY_CHANCE = "up to 3% of honest people are flagged by chance, and nobody has been excluded for it"
    TRUST_NO = (
        "not as it stands: the answers of {raters:#rater} agree no better than chance, so the careful among "
        "them cannot be told from the careless"
    )
    TRUST_UNKNOWN = "it cannot be checked: there is too little data on each person to screen anyone"
    NOBODY_SCREENED = "it cannot be checked: nobody could be screened"
    TOO_LITTLE = "there is too little data to judge {people:,}"
    ALONE = (
        "there is nobody to compare {people:,} with: too few of their items were also judged, with varying "
        "answers, by someone else"
    )
    WEAK_AGREEMENT = "the others agree too little among themselves to judge {people:,}"
    WITHOUT_FLAGGED = "without those flagged, "
    NOTHING_LEFT = "no {name} is left"
    ALPHA_MOVES = "mean alpha goes from {before:z.3f} to {after:z.3f}"
    UNMOVED = "no {name} changes"
    MOVES = "no {name} moves by more than {bound:g}"
    LOST = ", nothing is left on {systems}"
    SAME_LEADER = ", and the {end} is still that of {systems}"
    NEW_LEADER = ", and the {end} is that of {systems}"
    OLD_LEADER = ", where it was that of {systems}"
    MORE_CRITERIA = "the table has {more:#more criterion/more criteria}"

    # The study and its people
    SIMULATED = "this study is simulated: no person took part"
    HIGHLIGHTED = "{who} highlighted {documents:#document}, {median:g} per document at the median"
    UNIT = "the unit is the {unit} ({why})"
    DOCUMENTS = "it has {documents:#document}"
    EARLIER_SPLIT = (
        "in {documents:#document} cited by sentence number, sentences are split as in hlstudy 0.1, so that "
        "no mark moves"
    )
    GAVE = "{who} gave {answers} on {documents:#document}"
    CRITERIA = "criteria: {names}"
    ANSWERS_NOT_PEOPLE = "no id links two documents, so answers are counted, not people"
    SYSTEMS = "systems: {systems}"
    LANGUAGE = "language: {language} ({why})"
    WITHOUT_TEXT = "of {judged:#judged document}, {strangers:,} match none of the study's documents"
    LEFT_OUT = "left out, with reasons: {entries:#entry/entries}"
    NOTHING_LEFT_OUT = "nothing was left out"
    REASONS = "by category, the most common of {answers:#reason} given: {top}"
    UNCODED = "{share:.0%} fit no category"
    NO_CATEGORY = "none of the {answers:#answer} fits a category: add a category column, or a [codebook] to study.toml"
    SHIFTED = "answers on “{item}” were {direction} after than before: the mean changed by {change:+z.2f}"
    MORE_SHIFTED = "{items:#more item} changed"
    NO_SHIFT = "there is no clear change on {items}"
    NOT_NUMBERS = "not numbers, so not tested: {items}"
