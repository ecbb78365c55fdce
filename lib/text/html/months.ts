/**
 * The names of the months as dates write them, in full and shortened, in English, French, German, Spanish, Portuguese,
 * Italian, Dutch, Polish, Russian, Turkish, Swedish and Indonesian. `Intl` has them, but differs between versions of Node.
 */

const NAMES = [
  'january jan janvier janv januar enero ene janeiro gennaio gen januari stycznia sty января янв ocak oca',
  'february feb février févr februar febrero fevereiro fev febbraio februari lutego lut февраля февр şubat şub',
  'march mar mars märz marzo março maart mrt marca марта мар mart maret',
  'april apr avril avr abril abr aprile kwietnia kwi апреля апр nisan nis',
  'may mai mayo maio maggio mag mei maja maj мая mayıs',
  'june jun juin juni junio junho giugno giu czerwca cze июня июн haziran haz',
  'july jul juillet juil juli julio julho luglio lug lipca lip июля июл temmuz tem',
  'august aug août agosto ago augustus sierpnia sie августа авг ağustos ağu augusti agustus agu',
  'september sep septembre sept septiembre setembro set settembre września wrz сентября сент eylül eyl',
  'october oct octobre oktober okt octubre outubro out ottobre ott października paź октября окт ekim eki',
  'november nov novembre noviembre novembro listopada lis ноября нояб kasım kas',
  'december dec décembre déc dezember dez diciembre dic dezembro dicembre grudnia gru декабря дек ' +
    'aralık ara desember des',
];

const MONTHS = new Map(NAMES.flatMap((names, at) => names.split(' ').map((name) => [name, at + 1] as const)));

/** From 1 to 12, or 0 for any other word. */
export function monthOf(name: string): number {
  return MONTHS.get(name.toLowerCase()) ?? 0;
}
