/**
 * The languages for which FineWeb-2 has a file, as ISO 639-3 codes under their scripts. They are those to which
 * datatrove 0.10.1 assigns a word splitter, less English, the codes that stand for a group of listed languages, and
 * cnr_Latn and nan_Hani. That still gives six names more than FineWeb-2 has files, and their download fails.
 */

const BY_SCRIPT: Readonly<Record<string, string>> = {
  Latn: `
    aai aak aau aaz aba abi abn abs abt abx aby abz aca acd ace acf ach acn acr acu ada ade adh adi adj adl adz aer
    aeu aey afr agd agg agm agn agr agt agu agw aha ahk aia aim ain ajg aji ajz akb ake akh akp ald alj aln alp alq
    als aly alz ame amf ami amk amm amn amp amr amu amx ang anm ann anv any aoi aoj aom aoz apb ape apn apr apt apu
    apw apy apz aqz arb are arg arl arn arp arr asg asm aso ast ata atb atd atg ati atj atq att auc aui auy avk avn
    avt avu awb awi awx ayo ayr azg azj azz bam ban bao bar bas bav bba bbb bbc bbj bbk bbo bbr bch bci bcl bco bcw
    bdd bdh bdq bea bef bem ben beq bew bex bfd bfo bgr bgs bgt bgz bhg bhl bhp bhw bhz bib big bim bin bis biu biv
    bjn bjp bjr bjv bkd bkl bkq bku bkv bla blh blt blw blz bmh bmk bmq bmr bmu bmv bnj bno bnp boa boj bom bon bor
    bos bov box bpr bps bqc bqj bqp bre bru brx bsc bsn bsp bsq bss btd bth bts btt btx bud bug buk bum bus bvc bvd
    bvr bvz bwd bwi bwq bwu bxh byr byv byx bzd bzh bzj caa cab cac caf cag cak cao cap caq car cas cat cav cax cbc
    cbi cbk cbr cbs cbt cbu cbv cce cco ccp cdf ceb ceg cek ces cfm cgc cgg cha chd chf chj chk cho chq chr chw chz
    cjk cjo cjp cjv ckm cko cle clu cly cme cmo cmr cnh cni cnk cnl cnt cnw coe cof cok con cor cos cot cou cpa
    cpb cpc cpu cpy crh cri crk crn crs crt crx csb csk cso csw csy cta ctd cto ctp ctu cub cuc cui cuk cul cut cux
    cwe cwt cya cym czt daa dad daf dag dah dak dan dbq ddg ddn ded des deu dga dgc dgi dgr dgz dhg dhm dhv did dig
    dik dip diq dis diu dje djk djr dks dln dnj dnw dob dop dos dow drg dru dsb dsh dtb dtp dts dua due dug duo dur
    dwr dww dyi dyo dyu ebk efi eka ekk eko eme emi eml emp enb enl enm enq enx epo eri ese esi esk ess esu eto etr
    etu eus ewe ewo ext eza faa fad fai fal fan fao far fat ffm fij fil fin fit fkv fon for fra frd fro frp frr fry
    fub fud fue fuf fuh fuq fur fuv gaa gag gah gai gam gaw gaz gbi gbo gbr gcf gcr gde gdg gdn gdr geb gej gfk ghs
    gid gil giz gjn gkn gla gle glg glv gmh gmv gna gnb gnd gng gnn gnw goa gof gog goh gom gor gos got gqr gso gsw
    gub guc gud gug guh gui guj gul gum gun guo guq gur guu guw gux guz gvc gvf gvl gvn gwi gwr gya gym gyr hae hag
    hak hat hau hav haw hay hch heg heh her hif hig hil hin hix hla hlt hmo hmr hnj hnn hns hoc hop hot hra hrv hrx
    hsb hto hub hui hun hus huu huv hvn hwc ian iba ibg ibo icr ido idu ifa ifb ife ifk ifu ify ige ign ikk ikt ikw
    ilb ile ilo imo ina inb ind ino iou ipi iqw iri irk iry isd ish isl iso ita itv ium ivb ivv iws ixl izr izz jaa
    jac jae jam jav jbo jbu jic jiv jmc jra jvn kaa kab kac kak kal kam kan kao kaq kas kbc kbh kbm kbo kbp kbq kbr
    kby kcg kck kdc kde kdh kdi kdj kdl kdp kdr kea kei kek ken keo ker kew kez kgf kgk kgp kgr kha khq khs khy khz
    kia kij kik kin kiu kix kjb kje kjs kkc kki kkj kkl klt klv kma kmb kmd kmg kmh kmk kmm kmo kmr kms kmu kmy knc
    kne knf kng knj knk kno knv knx kny kog koo kos kpf kpg kpj kpq kpr kpw kpx kpz kqa kqc kqe kqf kql kqn kqo kqp
    kqs kqw kri krj krl krx ksb ksc ksd ksf ksh ksj ksp ksr kss ktj ktm kto ktu ktz kua kub kud kue kuj kup kus kvg
    kvj kvn kwd kwf kwi kwj kwn kwy kxw kyc kyf kyg kyq kyu kyz kze kzf kzj kzn lac lad lai laj lam lap las lat law
    lbb lbk lcm ldi ldn lea led lee lef leh lem leu lew lex lfn lgg lgl lgm lhi lhu lia lid lij lim lin lip lit liv
    ljp llb lld llg lln lmk lmo lmp lnd lob loe log lok lol lom loq loz lsi lsm ltg ltz lua lub luc lud lue lug lun
    luo lus lvs lwg lwo lww maa mad maf mah maj mak mal mam maq mar mas mau mav maw max maz mbb mbc mbd mbf mbh mbi
    mbj mbl mbs mbt mca mcb mcd mcf mck mcn mco mcp mcq mcu mda med mee mej mek men meq mer met meu mev mfe mfg mfh
    mfi mfk mfq mfy mfz mgc mgh mgm mgo mgr mhi mhl mhw mhx mhy mib mic mie mif mig mih mil mim min mio mip miq mir
    mit miy miz mjc mjw mkl mkn mks mkz mlh mlp mlt mlu mmn mmo mmx mna mnb mnf mni mnk mnx mny moa moc mog moh mop
    mor mos mox mpg mph mpm mpp mps mpt mpx mqb mqj mqy mrg mri mrq mrv mrw msb msc mse msk msm msy mta mtg mti mtj
    mto mtp mua mug muh mui mur mus mux muy mva mvn mvp mwc mwf mwl mwm mwn mwp mwq mwv mww mxb mxp mxq mxt mxv myb
    myk myu myw myx myy mza mzh mzk mzl mzm mzw mzz nab naf nah nak nan nap naq nas nav naw nba nbc nbe nbl nbq nbu
    nca nch ncj ncl nct ncu ncx ndc nde ndh ndi ndj ndo ndp nds ndy ndz neb nfa nfr ngb ngc ngl ngp ngu nhd nhe nhg
    nhi nhk nho nhr nhu nhw nhx nhy nia nif nii nij nim nin niq niu niy njb njm njn njo njz nkf nki nko nla nlc nld
    nlg nma nmf nmh nmo nmw nmz nnb nng nnh nnl nno nnp nnq nnw noa nob non nop not nou nov nph npi npl npo npy nre
    nrf nri nrm nsa nse nsm nsn nso nss nst nsu ntp ntr ntu nuj nus nuy nuz nvm nwb nwi nxd nya nyf nyk nyn nyo nyu
    nyy nza nzi nzm obo oci ogo ojb oke oku okv old olo omb omw ong ons ood opm ory otd ote otm otn oto otq ots otw
    oym ozm pab pad pag pah pam pan pao pap pau pbb pbc pbi pcd pck pcm pdc pdt pem pfe pfl phm pib pio pir pis pjt
    pkb plg pls plt plu plw pma pmf pmq pms pmx pne pny poe poh poi pol pon por pos pot pov poy ppk ppo pps prf prg
    pri prq pse pss ptp ptu pua pui pwg pwn pxm qub quc quf qug quh qul qup qus quw quy quz qva qvc qve qvh qvi qvm
    qvn qvo qvs qvw qvz qwh qxh qxl qxn qxo qxr rad rai rap rar raw rcf rej rel rgu rhg ria rim rkb rmc rme rml rmn
    rmo rmq rmy rnd rng rnl roh ron roo rop row rro rtm rub ruf rug run rup rwo sab sag saj san sas sat say sba sbd
    sbe sbl sbs sby scn sco sda sdc sdo sdq seh ses sey sfw sgb sgc sgs sgz shi shk shp shr sid sig sil sim sja sju
    skg sld slk sll slv sma sme smj smk sml smn smo sms smt sna snc snd snf snn snp snw sny soe som sop soq sot soy
    spa spl spm spp sps spy srd sri srm srn srp srq srr ssd ssg ssw ssx stn stp stq sua suc sue suk sun sur sus swb
    swc swe swg swh swk swp sxb sxn syb syl szb szl szy tac tah tam tap taq tar tat tav taw tay tbc tbg tbk tbl tbo
    tbw tby tbz tca tcc tcf tcs tcz tdt tdx ted tee tel tem teo ter tet tew tfr tgo tgp thk thv tif tih tik tim tiv
    tiy tke tkl tku tlb tlf tlh tlj tll tly tmc tmd tna tnc tnk tnn tnp tnr tob toc tod tog toh toi toj tok ton too
    top tos tpa tpi tpm tpn tpp tpt tpw tpz tqo trc trn tro trp trq trs trv tsc tsg tsn tso tsw tsz ttc tte ttj ttq
    tuc tue tuf tui tuk tul tum tuo tur tuv tvk tvl twb twi twu twx txq txu tzh tzj tzl tzo ubr ubu udu uig umb upv
    ura urb urd urh uri urt urw ury usa usp uth uvh uvl uzn vag vap var vec ven vep vid vie viv vls vmk vmw vmy vol
    vot vro vun vut waj wal wap war wat way wba wbm wbp wed wer wes wew whg whk wib wim wiu wln wls wlv wlx wmt wmw
    wnc wnu wob wol wos wrk wrs wsk wuv wwa xav xbi xbr xed xho xla xmm xmv xnn xog xon xrb xsb xsi xsm xsu xtd xtm
    xtn xum xuo yaa yad yal yam yan yao yap yaq yas yat yaz ybb yby ycn yim yka yle yli yml yom yon yor yrb yre yrl
    yss yua yuj yup yut yuw yuz yva zaa zab zac zad zae zai zam zao zar zas zat zav zaw zca zdj zea zia ziw zne zoc
    zom zos zpa zpc zpg zpi zpj zpl zpm zpo zpq zpt zpu zpv zpz zsm zsr ztq zty zul zyb zyp`,
  Cyrl: `
    abk abq ady agx alt ava azj bak bel bul bxr che chu chv cjs ckt crh dar dng eve gag inh itl kaa kap kaz kbd kca
    khk kir kjh kmr koi kpv krc kum lbe lez lfn mdf mhr mkd mns mrj myv nio nog orv oss rmn rmy ron rue rus sah sel
    sgh srp tab tat tgk tkr tuk tyv udm uig ukr uzn xal yrk`,
  Arab: `
    ace acm aeb apc arb arq ars ary arz ayp azb bcc bjn brh ckb fas fuv glk hac kas knc lki lrc min mzn ota pbt pnb
    sdh shu skr snd sus tuk uig urd uzs zsm`,
  Deva: `
    anp awa bho brx doi dty fmu ghe gom hin hne kas kex kle kru lif mag mai mar mup new npi nwx rav rjs san sck snd
    suz taj thl xsr`,
  Ethi: 'amh gmv gof guk kqy ktb kxc mdy sgw tig tir wal',
  Cans: 'crj crk crl crm cwd ike ojb',
  Thai: 'bzi kxm lcp nod pww tha urk',
  Beng: 'asm ben bpy grt mni syl',
  Hani: 'cmn hak lzh wuu yue',
  Mymr: 'blk ksw kyu mnw mya shn',
  Grek: 'ell grc pnt rmn',
  Hebr: 'hbo heb lad ydd',
  Tfng: 'taq ttq tzm zgh',
  Telu: 'kff tel wsg',
  Tibt: 'bod dzo lbj',
  Armn: 'hye hyw',
  Geor: 'kat xmf',
  Khmr: 'cmo khm',
  Knda: 'kan tcy',
  Laoo: 'lao ncq',
  Orya: 'jun ory',
  Syrc: 'aii syc',
  Cher: 'chr',
  Copt: 'cop',
  Goth: 'got',
  Gujr: 'guj',
  Guru: 'pan',
  Hang: 'kor',
  Jpan: 'jpn',
  Kali: 'kyu',
  Limb: 'lif',
  Lisu: 'lis',
  Mlym: 'mal',
  Mong: 'sjo',
  Mtei: 'mni',
  Nkoo: 'nqo',
  Olck: 'sat',
  Sinh: 'sin',
  Taml: 'tam',
  Thaa: 'div',
  Wara: 'hoc',
};

/** Such as `deu_Latn`. */
export function fineWebLanguages(): string[] {
  return Object.entries(BY_SCRIPT).flatMap(([script, codes]) =>
    codes
      .trim()
      .split(/\s+/)
      .map((code) => `${code}_${script}`),
  );
}
