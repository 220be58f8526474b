"""Words that occur whatever the subject, spelled as `terms` gives them."""

_ENGLISH = """
a about after again all also am an and ani are aren't as at be becaus been befor both but by can can't
cannot could couldn't did didn't do doe doesn't don't dure each either for from had hadn't has hasn't have
haven't he he'd he'll hello her here herself hey hi him himself his how i i'd i'll i'm i'v if im in into is
isn't it itself just let me might more most much must my myself no nor not of oh ok okay on onli or other
our pleas realli shall she she'd she'll should shouldn't so some such than thank that the their them
themselv then there these they they'd they'll they'r they'v this those to too us veri was wasn't we we'd
we'll we'r we'v were weren't what when where whether whi which while who whom whose will with won't would
wouldn't yeah yes you you'd you'll you'r you'v your yourself
"""
_CHINESE = "我 你 您 他 她 它 们 的 了 是 在 有 和 也 都 就 不 吗 呢 吧 啊 这 那 哪 个 一 什 么 请"
_CHINESE_PAIRS = "什么 我的 我们 你的 我是 我在 我有 一个 这个 那个 怎么"
_JAPANESE = "私 は が を に の で と も か へ です ます すか"

STOP_TERMS = frozenset(f"{_ENGLISH} {_CHINESE} {_CHINESE_PAIRS} {_JAPANESE}".split())
