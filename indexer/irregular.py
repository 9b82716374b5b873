"""English forms that no stemmer can undo.

A question asks "when did we buy it?" and the note says "bought". Forms that are also common
words of their own (left, saw, found as in founded, rose, bit) are not listed.
"""

_FORMS = """
    become:became begin:began,begun bend:bent bite:bitten blow:blew,blown break:broke,broken
    bring:brought build:built burn:burnt buy:bought catch:caught choose:chose,chosen come:came
    deal:dealt dig:dug draw:drew,drawn dream:dreamt drink:drank,drunk drive:drove,driven
    eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought flee:fled fly:flew,flown
    forbid:forbade,forbidden forget:forgot,forgotten forgive:forgave,forgiven freeze:froze,frozen
    get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hang:hung hear:heard
    hide:hid,hidden hold:held keep:kept know:knew,known lead:led learn:learnt lend:lent lose:lost
    make:made mean:meant meet:met overwrite:overwrote,overwritten pay:paid rebuild:rebuilt
    rewrite:rewrote,rewritten ride:rode,ridden rise:risen run:ran say:said see:seen seek:sought
    sell:sold send:sent shake:shook,shaken show:shown sing:sang,sung sink:sank,sunk sit:sat
    sleep:slept speak:spoke,spoken spend:spent stand:stood steal:stole,stolen stick:stuck
    strike:struck swim:swam,swum take:took,taken teach:taught tear:tore,torn tell:told
    think:thought throw:threw,thrown understand:understood wake:woke,woken wear:wore,worn win:won
    withdraw:withdrew,withdrawn write:wrote,written
    child:children foot:feet index:indices man:men mouse:mice person:people tooth:teeth woman:women
"""

BASE_FORMS = {
    form: base
    for base, forms in (group.split(":") for group in _FORMS.split())
    for form in forms.split(",")
}
