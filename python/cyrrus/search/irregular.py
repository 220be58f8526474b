"""English forms that a stemmer cannot trace to their word."""

# Forms that as often mean something else, such as "left", are not here.
_FORMS = """
ate:eat became:become began:begin begun:begin bought:buy broke:break broken:break brought:bring built:build
came:come caught:catch children:child chose:choose chosen:choose drank:drink drawn:draw drew:draw driven:drive
drove:drive eaten:eat feet:foot felt:feel flew:fly flown:fly forgot:forget forgotten:forget found:find
gave:give given:give gone:go got:get grew:grow grown:grow heard:hear held:hold kept:keep knew:know known:know
lost:lose made:make men:man met:meet paid:pay ran:run ridden:ride rode:ride said:say sang:sing saw:see
seen:see sent:send slept:sleep sold:sell spent:spend spoke:speak spoken:speak stole:steal stolen:steal
swam:swim taken:take taught:teach teeth:tooth thought:think told:tell took:take went:go women:woman won:win
wore:wear written:write wrote:write
"""

IRREGULAR = dict(pair.split(":") for pair in _FORMS.split())
